package store

import (
	"bytes"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"otomo/internal/testenv"
)

// indexOf saves texts as personal facts, with ids from 1.
func indexOf(t testing.TB, texts ...string) (*Index, string) {
	t.Helper()
	db, path := open(t)
	testenv.Must(t, db.Write(t.Context(), func(tx *sql.Tx) error {
		insert, err := tx.Prepare(`INSERT INTO facts VALUES (NULL, 'personal', '', randomblob(16), '', '', 0, ?)`)
		for i := 0; i < len(texts) && err == nil; i++ {
			_, err = insert.Exec(texts[i])
		}
		return err
	}))
	x := db.Index("fact")
	testenv.Must(t, x.Sync(t.Context()))
	return x, path
}

func search(t testing.TB, x *Index, query string, places ...string) []int64 {
	t.Helper()
	q, err := ParseQuery(query)
	testenv.Must(t, err)
	ids, err := x.Search(t.Context(), q, 20, places...)
	testenv.Must(t, err)
	return ids
}

func TestWordsAreFoundInAnyScript(t *testing.T) {
	cases := [][]string{
		{"私は東京に住んでいます", "東京", "どこに住んでいますか"},
		{"京都のラーメンが好き", "京都", "ラーメン", "ﾗｰﾒﾝ"},
		{"我的猫叫咪咪", "猫", "我的猫叫什么名字？"},
		{"저는 서울에서 일합니다", "서울", "\u1109\u1165\u110b\u116e\u11af"},
		{"ฉันชอบกินข้าวผัดมาก", "ข้าวผัด", "กิน"},
		{"मुझे किताब पसंद है", "किताब"},
		{"कातिब लिखता", "कातिब"},
		{"أَحْمَد يحب القهوة", "احمد", "قهوة"},
		{"שָׁלוֹם עולם", "שלום"},
		{"Café in der Straße, İstanbul", "CAFE", "cafe\u0301", "strasse", "istanbul"},
		{"Живу в Москве, ΟΔΌΣ", "МОСКВЕ", "οδος"},
		{"She runs Kubernetes clusters", "running", "cluster", "kube", "ＲＵＮＳ"},
		{"deploy_host is 10.0.0.7 🚀", "deploy", "10.0.0.7", "🚀"},
		{"My dog's name is Rex", "What is the name of my dog?", "what's my dog called"},
		{"To be or not to be", "to be"},
	}
	var texts []string
	for _, c := range cases {
		texts = append(texts, c[0])
	}
	x, _ := indexOf(t, texts...)
	for i, c := range cases {
		for _, query := range c[1:] {
			if got := search(t, x, query); !slices.Equal(got, []int64{int64(i + 1)}) {
				t.Errorf("%q finds %v, want only %d", query, got, i+1)
			}
		}
	}
}

func TestAllWordsComeFirstThenRareOnes(t *testing.T) {
	texts := []string{"red apple and a long tail of other words that only add to its length", "red apple", "rare pear"}
	for range 2000 {
		texts = append(texts, "red", "apple")
	}
	texts = append(texts, slices.Repeat([]string{"tail"}, 200)...)
	x, _ := indexOf(t, texts...)
	for query, want := range map[string][]int64{"red apple": {2, 1}, "red apple unheard": {2, 1}, "red pear": {3}, "red tail": {1}, "apple": {4003}} {
		if got := search(t, x, query); len(got) != 20 || !slices.Equal(got[:len(want)], want) {
			t.Errorf("%q finds %v, want %v first", query, got, want)
		}
	}
}

func TestAnyTextFindsItselfAndIsNeverSyntax(t *testing.T) {
	pieces := []string{`"`, "'", "*", "(", ")", ":", "^", "-", "+", "{", " ", " ", "NEAR", " OR ", " NOT ", "terms", "\x00", "\xff",
		"§", "\u0301", "\u200d", "東", "ก", "ั", "ﷺ", "½", "™", "ال", "ー", "ﾞ", "ـ", "🚀"}
	random := rand.New(rand.NewPCG(1, 2))
	texts := make([]string, 300)
	for i := range texts {
		for range random.IntN(12) {
			texts[i] += pieces[random.IntN(len(pieces))]
		}
	}
	x, _ := indexOf(t, texts...)
	for i, text := range texts {
		q, err := ParseQuery(text)
		testenv.Must(t, err)
		ids, err := x.Search(t.Context(), q, len(texts))
		if err != nil || len(q.terms) > 0 && !slices.Contains(ids, int64(i+1)) || !utf8.ValidString(q.Snippet(text)) {
			t.Errorf("%q does not find itself: %v", text, err)
		}
	}
	if _, err := ParseQuery(strings.Repeat("a ", maxQuery)); err == nil {
		t.Error("a huge query was accepted")
	}
}

func TestASnippetShowsTheRarestWord(t *testing.T) {
	long := "common " + strings.Repeat("filler ", 50) + "the Quokkas\nsleep " + strings.Repeat("filler ", 50)
	x, _ := indexOf(t, long, "common")
	q, _ := ParseQuery("common quokka")
	_, err := x.Search(t.Context(), q, 1)
	testenv.Must(t, err)
	if got := q.Snippet(long); !strings.HasPrefix(got, "…filler ") || !strings.Contains(got, "the Quokkas sleep") || utf8.RuneCountInString(got) > 160 {
		t.Errorf("got %q", got)
	}
}

func TestScrubbedWordsAreInNoFile(t *testing.T) {
	// Words that differ only at the end become page keys whole.
	texts := make([]string, 3000)
	for i := range texts {
		texts[i] = fmt.Sprintf("w%05dq", i)
	}
	for name, ids := range map[string]string{
		"a few, among them page keys": `SELECT id FROM facts, fact_terms_idx WHERE length(term) > 5 AND text LIKE substr(term, 2) || '%' LIMIT 50`,
		"most":                        `SELECT id FROM facts WHERE id > 10`,
	} {
		t.Run(name, func(t *testing.T) {
			x, path := indexOf(t, texts...)
			gone, err := All(t.Context(), x.db, func(s *string) []any { return []any{s} }, `DELETE FROM facts WHERE id IN (`+ids+`) RETURNING text`)
			if err != nil || len(gone) == 0 {
				t.Fatalf("deleted %d: %v", len(gone), err)
			}
			testenv.Must(t, x.Scrub(t.Context()))
			file, _ := os.ReadFile(path)
			wal, _ := os.ReadFile(path + "-wal")
			for _, word := range gone {
				if bytes.Contains(file, []byte(word[:6])) || len(wal) > 0 {
					t.Fatalf("%s is still on the disk", word)
				}
			}
			if got := search(t, x, texts[1]+" "+gone[0]); !slices.Equal(got, []int64{2}) {
				t.Errorf("afterwards a search finds %v", got)
			}
		})
	}
}

// BenchmarkSearch searches 100,000 rows of 30 words, in which word n is about n times rarer than the first.
func BenchmarkSearch(b *testing.B) {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.05, 1, 50_000)
	texts := make([]string, 100_000)
	for i := range texts {
		var words []string
		for range 30 {
			words = append(words, fmt.Sprint("word", zipf.Uint64()))
		}
		texts[i] = strings.Join(words, " ")
	}
	x, _ := indexOf(b, texts...)
	for _, c := range []struct{ name, query string }{
		{"rare", "word20000"},
		{"in most rows", "word0"},
		{"three in most rows", "word0 word1 word2"},
		{"common but seldom together", "word10 word20 word30 word40"},
		{"the start of most words", "wor"},
		{"question", "what is the word0 of word3 word15 word120 word900 word7000 and unheard"},
	} {
		for name, places := range map[string][]string{"everywhere": nil, "in places": {"personal:", "project:/a"}} {
			b.Run(c.name+"/"+name, func(b *testing.B) {
				for b.Loop() {
					q, _ := ParseQuery(c.query)
					ids, err := x.Search(b.Context(), q, 20, places...)
					testenv.Must(b, err)
					for _, id := range ids {
						q.Snippet(texts[id-1])
					}
				}
			})
		}
	}
}
