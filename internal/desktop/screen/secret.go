package screen

import (
	"strings"
	"unicode"

	"otomo/internal/sys/text"
)

// SecretApp reports whether a window's class, or a layer's namespace, is that of
// a password manager, a prompt for a password, or a clipboard history.
func SecretApp(class string) bool {
	squeezed := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, class)
	return text.ContainsAny(squeezed, managers...) || text.ContainsAny(squeezed, secretClasses...)
}

// SecretTitle reports whether a title suggests passwords on display, as in a
// browser's tab or a terminal.
func SecretTitle(title string) bool {
	title = strings.ToLower(title)
	return text.ContainsAny(title, managers...) || text.ContainsAny(title, secretPhrases...)
}

// managers are names that give a password manager away in a class or a title.
var managers = []string{
	"password", "bitwarden", "vaultwarden", "keepass", "keeweb", "lastpass", "dashlane", "nordpass",
	"enpass", "roboform", "passbolt", "gopass", "qtpass", "pwsafe",
}

var secretClasses = []string{
	"protonpass", "passproton", "keepersecurity", "buttercup", "padloc", "psono", "keyguard", "goldwarden",
	"gnomeworldsecrets", "seahorse", "kwallet", "keyring",
	"authenticator", "authy", "enteauth", "otpclient", "yubioath", "keysmith",
	"pinentry", "askpass", "gcrprompter", "polkit", "policykit",
	"clipboard", "cliphist", "clipse", "copyq",
	// The pop-up windows of browser extensions: Bitwarden, 1Password, Proton Pass, LastPass, KeePassXC.
	"nngceckbapebfimnlniiiahkandclblb", "aeblfdkhhhdcdjpifhhbdiojplfjncoa", "ghmbeldphafepmbegfdlkpapadhbakde",
	"hdokiejnpimakedhajhdlcegeplioahd", "oboonakemofpalcgghocfoadofidjkkk",
}

var secretPhrases = []string{
	"proton pass", "passphrase", "recovery code", "recovery phrase", "seed phrase", "backup codes", "about:logins",
	"passwort", "passwörter", "mot de passe", "mots de passe", "contraseña", "wachtwoord", "senhas", "hasła",
	"lösenord", "adgangskode", "парол", "パスワード", "密码", "密碼", "비밀번호",
}
