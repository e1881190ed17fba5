package signin

import (
	"context"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
)

// clockSlack allows for a clock that is somewhat ahead.
const clockSlack = 5 * time.Minute

// expected is what an ID token must say.
type expected struct {
	issuer, audience, nonce string
	now                     time.Time
}

// A publicKey is one entry of a JSON Web Key Set.
type publicKey struct{ Kid, Kty, N, E string }

// identify checks an ID token against its issuer's keys, and returns its email address.
func identify(ctx context.Context, token string, want expected) (string, error) {
	var set struct{ Keys []publicKey }
	if err := do(ctx, web.Request{URL: want.issuer + "/.well-known/jwks.json"}, &set); err != nil {
		return "", fmt.Errorf("reading the issuer's keys: %w", explain(err, ""))
	}
	return verify(token, set.Keys, want)
}

func verify(token string, keys []publicKey, want expected) (email string, err error) {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return "", errors.New("the answer holds no ID token")
	}
	header, claims := gjson.ParseBytes(decode(parts[0])), gjson.ParseBytes(decode(parts[1]))
	sum := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	signedBy := func(k publicKey) bool {
		key := &rsa.PublicKey{N: new(big.Int).SetBytes(decode(k.N)), E: int(new(big.Int).SetBytes(decode(k.E)).Int64())}
		return k.Kty == "RSA" && k.Kid == header.Get("kid").Str && rsa.VerifyPKCS1v15(key, crypto.SHA256, sum[:], decode(parts[2])) == nil
	}
	switch {
	case header.Get("alg").Str != "RS256" || !slices.ContainsFunc(keys, signedBy):
		return "", errors.New("the ID token is not signed by its issuer")
	case claims.Get("iss").Str != want.issuer:
		return "", errors.New("the ID token is another issuer's")
	case !slices.ContainsFunc(claims.Get("aud").Array(), func(aud gjson.Result) bool { return aud.Str == want.audience }):
		return "", errors.New("the ID token is for another app")
	case claims.Get("nonce").Str != want.nonce:
		return "", errors.New("the ID token is from another sign-in")
	case claims.Get("exp").Int() < want.now.Add(-clockSlack).Unix():
		return "", errors.New("the ID token has expired; see that the clock is right")
	}
	return text.Line(claims.Get("email").Str, 200), nil
}

// decode returns nothing for what is not base64url, which then fails every check.
func decode(part string) []byte {
	decoded, err := base64.RawURLEncoding.DecodeString(part)
	if err != nil {
		return nil
	}
	return decoded
}
