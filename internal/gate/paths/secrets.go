package paths

import (
	"path/filepath"
	"slices"
	"strings"
)

// secretStores lists the files and folders, under home, that hold credentials,
// sessions or private messages.
func secretStores() []string {
	return strings.Fields(`
		.ssh .gnupg .pki .password-store .local/share/keyrings .local/share/kwalletd .local/share/pki
		.local/share/gopass .config/gopass .config/age .config/sops .config/op .config/1Password .1password
		.config/Bitwarden .config/rbw .local/share/rbw .config/keepassxc .cache/keepassxc .config/kdeconnect

		.mozilla .config/mozilla .thunderbird .zen .config/zen .librewolf .config/chromium .config/google-chrome
		.config/google-chrome-beta .config/google-chrome-unstable .config/BraveSoftware .config/microsoft-edge
		.config/microsoft-edge-dev .config/vivaldi .config/opera .config/net.imput.helium .local/share/qutebrowser
		.cache/mozilla .cache/chromium .cache/google-chrome .cache/BraveSoftware .var/app
		.config/Signal .config/discord .config/Slack .local/share/TelegramDesktop .local/share/signal-cli

		.aws .azure .oci .kube .config/gcloud .config/doctl .config/hcloud .config/rclone .docker/config.json
		.config/containers/auth.json .config/gh/hosts.yml .config/glab-cli .config/hub .config/github-copilot
		.config/git/credentials .config/hey-cli .config/basecamp .cargo/credentials.toml .gem/credentials
		.terraform.d .vault-token .m2/settings.xml .gradle/gradle.properties .cache/huggingface/token
		.git-credentials .netrc .npmrc .pypirc .pgpass .my.cnf .s3cfg .msmtprc .authinfo .Xauthority

		.claude/.credentials.json .claude.json .codex/auth.json .gemini/oauth_creds.json .pi/agent/auth.json
		.omp/agent/agent.db .local/share/opencode/auth.json .config/omapilot
		.local/state/io.github.bruce-forte.mcp-server

		.bash_history .zsh_history .python_history .psql_history .mysql_history .local/share/fish/fish_history
		.local/share/atuin .local/state/omarchy/clipboard-history.json .cache/cliphist`)
}

func systemSecrets() []string {
	return strings.Fields(`/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssl/private /etc/wireguard
		/etc/NetworkManager/system-connections /var/lib/iwd /proc/kcore`)
}

// secretName reports whether a file's name marks it as a secret wherever it lies.
func secretName(path string) bool {
	dir, name := filepath.Split(path)
	name = strings.ToLower(name)
	if strings.HasPrefix(dir, "/proc/") {
		return name == "environ" || name == "mem"
	}
	if strings.Contains(dir, "/.ssh/") || strings.Contains(dir, "/.gnupg/") {
		return true
	}
	// A backup is as secret as its original.
	for _, suffix := range []string{"~", ".bak", ".backup", ".old", ".orig", ".save"} {
		name = strings.TrimSuffix(name, suffix)
	}
	ext := filepath.Ext(name)
	switch ext {
	case ".example", ".sample", ".template", ".dist":
		return false
	case ".env", ".envrc", ".pem", ".key", ".p12", ".pfx", ".p8", ".jks", ".keystore", ".kdbx", ".ppk", ".keyring", ".ovpn", ".tfvars", ".tfstate":
		return true
	}
	switch name {
	case ".ssh", ".gnupg", ".netrc", ".git-credentials", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".secrets", ".dev.vars",
		"credentials", "auth.json", "token.json", "logins.json", "key4.db", "login data", "cookies.sqlite", "cookies.txt", "wallet.dat":
		return true
	}
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	if slices.ContainsFunc([]string{".env.", ".env-", ".env_", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "ssh_host_"}, hasPrefix) {
		return true
	}
	isData := slices.Contains([]string{".json", ".yml", ".yaml", ".toml", ".ini", ".txt", ".csv", ".xml", ".conf"}, ext)
	return isData && slices.ContainsFunc([]string{
		"credentials", ".credentials", "secrets.", "secret.", "passwords", "client_secret", "service-account", "service_account",
	}, hasPrefix)
}

func isPublicKey(path string) bool {
	return strings.HasSuffix(path, ".pub") && strings.HasPrefix(filepath.Base(path), "id_")
}
