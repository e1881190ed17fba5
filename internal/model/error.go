package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
)

const (
	maxMessage = 600
	// minKey keeps a placeholder key such as "x" from being erased out of every word.
	minKey = 4
)

// PlanUsage is where a ChatGPT user sees and limits what apps take from their plan.
const PlanUsage = "https://chatgpt.com/settings/usage"

// ErrContextFull matches, with [errors.Is], an [*Error] that says that the
// conversation is too long for the model.
var ErrContextFull = errors.New("the conversation is too long for the model")

// An Error is a request that failed.
type Error struct {
	Provider string
	// Status is the HTTP status, or zero if the provider gave none for the failure.
	Status int
	// Message is one bounded line, in the provider's words where it gave any,
	// with the fix where one is known. It never holds the key.
	Message string

	code      string
	full      bool
	transient bool
	checkURL  bool
	// wait is the pause that the provider asked for, if told is set.
	wait time.Duration
	told bool
}

func (e *Error) Error() string {
	if e.Status == 0 {
		return e.Provider + ": " + e.Message
	}
	return fmt.Sprintf("%s (HTTP %d): %s", e.Provider, e.Status, e.Message)
}

// Is reports whether target is [ErrContextFull], and e means that.
func (e *Error) Is(target error) bool { return e.full && target == ErrContextFull }

// refusesExtras reports whether the request may succeed without its optional
// features: a model with no reasoning, reasoning sealed under another key, or a
// server that counts no tokens, knows no "include" or takes only text as a tool's result.
func (e *Error) refusesExtras() bool {
	invalid := !e.full && (e.Status == http.StatusBadRequest || e.Status == http.StatusUnprocessableEntity)
	return e.code == "subscription_sharing_unsupported_capability" || invalid &&
		text.ContainsAny(strings.ToLower(e.Message), "encrypted", "include", "stream_options", "reasoning", "output of tool call")
}

func (e *Error) refusesImages() bool {
	said := strings.ToLower(e.Message)
	return text.ContainsAny(said, "image", "multimodal", "vision") &&
		text.ContainsAny(said, "not support", "only supported", "that support image", "not a multimodal", "unknown variant")
}

// parseError reads a provider's account of a failure. The status is zero for
// one that came inside a stream.
func parseError(status int, body []byte) *Error {
	e := &Error{Status: status, Message: words(body)}
	var codes []string
	if json.Valid(body) {
		e.code = first(gjson.ParseBytes(body), "error.code", "code").Str
		for _, code := range gjson.GetManyBytes(body, "error.code", "error.type", "error.status", "code", "type") {
			codes = append(codes, code.String())
			if n := int(code.Int()); e.Status == 0 && n >= 400 && n < 600 {
				e.Status = n
			}
		}
	}
	e.Message = cmp.Or(e.Message, strings.ToLower(http.StatusText(e.Status)), "the request failed, and no reason was given")
	said := strings.ToLower(strings.Join(append(codes, e.Message), " "))
	limited := e.Status == http.StatusTooManyRequests
	e.full = e.Status == http.StatusRequestEntityTooLarge || (!limited && contextFull().MatchString(said)) || neverFits(said)
	e.wait, e.told = waitIn(said)
	spent := text.ContainsAny(said, "insufficient_quota", "usage_limit", "billing_hard_limit", "credit balance", "credit_balance",
		"insufficient credits", "insufficient balance", "available credits", "spending limit", "spend limit")
	// llama.cpp answers 500 to what it can never do.
	never := e.Status == http.StatusNotImplemented || text.ContainsAny(said, "not support", "unsupported")
	e.transient = !e.full && !spent && !never && (limited || e.Status >= http.StatusInternalServerError ||
		e.Status == http.StatusRequestTimeout || e.Status == http.StatusConflict ||
		(e.Status == 0 && text.ContainsAny(said, "server_error", "rate_limit", "overloaded", "unavailable")))
	e.checkURL = (e.Status == http.StatusNotFound && !strings.Contains(said, "model")) || e.Status == http.StatusMethodNotAllowed
	return e
}

var contextFull = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`context_length_exceeded|exceed_context_size|maximum (context|prompt) length` +
		`|(exceed|greater than|longer than|larger than|overflow)[^.]{0,60}(context (size|length|window|limit)|max(imum)? model length|max_model_len)` +
		`|context (size|length|window)[^.]{0,30}(exceeded|overflow|of only)|(prompt|input) is too long` +
		`|input token count[^.]{0,30}exceeds|exceeded model token limit|reduce the length of the messages|n_keep[^.]{0,20}>= n_ctx`)
})

var tokenRate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`request too large.*limit (\d+), requested (\d+)`)
})

// neverFits reports whether one request alone is over a limit on tokens a minute.
// OpenAI calls that a rate limit, but no wait helps.
func neverFits(said string) bool {
	found := tokenRate().FindStringSubmatch(said)
	if found == nil {
		return false
	}
	limit, _ := strconv.Atoi(found[1]) // both are digits
	requested, _ := strconv.Atoi(found[2])
	return requested > limit
}

var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)<(style|script|title)\b.*?</(style|script|title)>|<[^>]*>`)
})

// words finds what a body says to a person: a message in JSON, or a page's text.
func words(body []byte) string {
	s := strings.TrimSpace(string(body[:min(len(body), maxErrorBody)]))
	switch {
	case strings.HasPrefix(s, "<"):
		return strings.TrimSpace(html.UnescapeString(markup().ReplaceAllString(s, " ")))
	case s == "null" || s == "{}":
		return ""
	case json.Valid([]byte(s)):
		return cmp.Or(message(gjson.Parse(s), 4), s)
	}
	return s
}

func message(v gjson.Result, depth int) string {
	if v.Type == gjson.String {
		return v.Str
	}
	if !v.Exists() || depth == 0 {
		return ""
	}
	for _, field := range []string{"message", "error", "detail", "msg", "errors", "0"} {
		found := message(v.Get(field), depth-1)
		if found == "" {
			continue
		}
		// A router puts the words of the provider behind it here.
		if raw := v.Get("metadata.raw").Str; raw != "" {
			found += ": " + words([]byte(raw))
		}
		if where := v.Get("loc"); where.IsArray() {
			found += " at " + where.Raw
		}
		return found
	}
	return ""
}

// explain turns any failure into one that is safe to show, and names its fix.
func (c *Client) explain(err error) *Error {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		e = c.transportError(err)
	}
	e.Provider = c.name
	said := text.Clean(e.Message)
	if len(c.key) >= minKey {
		said = strings.ReplaceAll(said, c.key, redact.Mark)
	}
	if c.accounts != nil {
		for _, token := range c.accounts.Secrets() {
			said = strings.ReplaceAll(said, token, redact.Mark)
		}
	}
	e.Message = text.Line(redact.Credentials(said), maxMessage)
	badKey := e.Status == http.StatusBadRequest && strings.Contains(strings.ToLower(said), "api key")
	switch {
	case e.code == "subscription_sharing_usage_limit_exceeded":
		e.add("your plan's limit is reached, see " + PlanUsage)
	case e.code == "subscription_sharing_user_not_eligible":
		e.add("this needs ChatGPT Plus or Pro")
	case e.Status == http.StatusUnauthorized || badKey:
		e.add("run `otomo login " + c.name + "`")
	case e.checkURL:
		e.add("check providers." + c.name + ".base_url in config.toml")
	}
	return e
}

func (e *Error) add(advice string) {
	e.Message = strings.TrimRight(e.Message, ". ") + "; " + advice
}

func (c *Client) transportError(err error) *Error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if dial, ok := errors.AsType[*net.OpError](err); ok && errors.Is(err, syscall.ECONNREFUSED) {
		return &Error{Message: fmt.Sprintf("nothing is listening at %s; start the server, or connect again with `otomo login %s`", dial.Addr, c.name)}
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return &Error{Message: "cannot find " + lookup.Name + "; see that the network is up", checkURL: true}
	}
	// The HTTP/2 client does not export its errors.
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE) ||
		errors.Is(err, net.ErrClosed) || text.ContainsAny(err.Error(), "http2:", "stream error:", "server closed idle connection") {
		return dropped()
	}
	return &Error{Message: err.Error()}
}
