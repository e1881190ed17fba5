package redact

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// The many languages are in internal/digest/intake/testdata/cases.txt.
func TestOnlyTheSecretLeavesAMessage(t *testing.T) {
	for s, want := range map[string]string{
		"Shop|Order 5512093, $1299 at 14:30. Code: 770 142": "Shop|Order 5512093, $1299 at 14:30. Code: #",
		"Your code|770142":                              "Your code|#",
		"72904|Your code is 770142":                     "72904|Your code is #",
		"770142|is your code":                           "#|is your code",
		"770142|Your code is 770142":                    "#|Your code is #",
		"Bo|the password is 'a b', then PR 4821":        "Bo|the password is '#', then PR 4821",
		"Bo|パスワードはSakura-9921です":                        "Bo|パスワードは#です",
		"App|Sign in (https://a.example/m/Zk3x9QvT7m).": "App|Sign in (#).",
	} {
		title, body, _ := strings.Cut(s, "|")
		title, body = Message(title, body)
		if got := strings.ReplaceAll(title+"|"+body, Mark, "#"); got != want {
			t.Errorf("%q became %q", s, got)
		}
		if again, more := Message(title, body); again != title || more != body {
			t.Errorf("%q changed again, to %q and %q", s, again, more)
		}
	}
}

func TestACodeIsErasedWhateverItsDigits(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, form := range []string{"Your code is %s.", "%s is your verification code", "Use %s to sign in", "验证码%s，请勿泄露", "Код: %s", "Your OTP for the login attempt is %s"} {
		for i := range 600 {
			code := fmt.Sprint(1e9 + random.IntN(1e9))[1 : 5+i%5]
			if i < 4 {
				code = []string{"2019", "1999", "4000", "123000"}[i]
			}
			if _, got := Message("Bank", fmt.Sprintf(form, code)); strings.Contains(got, code) {
				t.Errorf("kept %q", got)
			}
		}
	}
}

func FuzzMessage(f *testing.F) {
	f.Add("Your code", "G-482 913 is your code. https://a.example/login?token=abcd1234\n@a.example #482913")
	f.Add("验证码", "password: „hunter2“, mysql -uroot -px, Bearer abcdefghijklmnop1234")
	f.Fuzz(func(t *testing.T, title, body string) {
		gotTitle, gotBody := Message(title, body)
		if !strings.Contains(gotTitle+gotBody, Mark) && (gotTitle != strings.ReplaceAll(title, "\n", " ") || gotBody != body) {
			t.Errorf("with nothing erased, it became %q, %q", gotTitle, gotBody)
		}
		if got := Secrets(body); !strings.Contains(got, Mark) && got != body {
			t.Errorf("with nothing erased, it became %q", got)
		}
	})
}
