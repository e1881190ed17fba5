package redact

import (
	"strings"
	"testing"
)

const random = "Zq8Lm2Xw9Rt4Vb6Nc1Hd7Kf3Js5Pa0GyUe2"

func TestCredentialsAreErasedByShape(t *testing.T) {
	for _, form := range []string{
		"sk-proj-%", "key=sk-%", "xai-%", "ghp_%", "xoxb-%", "AIza%", "eyJhbGciOiJI.eyJzdWIiOiIx.%",
		"postgres://me:%@db/app", "Authorization: Bearer %", "export DEPLOY_TOKEN='%'", ".bashrc:3:export MY_API_KEY=%",
		"-----BEGIN OPENSSH PRIVATE KEY-----\r\n%\r\n%\r\n-----END OPENSSH PRIVATE KEY-----",
		`"-----BEGIN PRIVATE KEY-----\n%\n-----END PRIVATE KEY-----\n"`,
	} {
		got := Credentials("before\n" + strings.ReplaceAll(form, "%", random) + "\nafter")
		if strings.Contains(got, random[:10]) || !strings.HasPrefix(got, "before\n") || !strings.HasSuffix(got, "\nafter") {
			t.Errorf("%s became %q", form, got)
		}
	}
}

func TestSourceCodePassesUnchanged(t *testing.T) {
	for _, s := range []string{
		"token := lexer.Next()", `password = request.form["password"]`, "task-runner-with-a-very-long-name-indeed",
		"export API_KEY=$(pass show api)", "http://localhost:8080/a@b", `if s == "-----BEGIN PRIVATE KEY-----" {`,
		"commit 2c8639ffb2c8639ffb2c8639ffb2c8639ffb1234", "postgres://me:${PASSWORD}@db",
	} {
		if got := Credentials(s); got != s {
			t.Errorf("%q became %q", s, got)
		}
	}
}

func TestSecretsAreErasedByName(t *testing.T) {
	for s, want := range map[string]string{
		"mysql --password hunter2 app":               "mysql --password [redacted] app",
		"nmcli dev wifi connect Home password 'a b'": "nmcli dev wifi connect Home password [redacted]",
		"https://x.test/?access_token=abc&page=2":    "https://x.test/?access_token=[redacted]&page=2",
		`{"api_key": "abc"}`:                         `{"api_key": [redacted]}`,
		"omarchy theme set nord":                     "omarchy theme set nord",
	} {
		if got := Secrets(s); got != want {
			t.Errorf("%q became %q", s, got)
		}
	}
}
