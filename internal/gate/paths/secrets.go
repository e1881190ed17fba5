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
		.passage .config/syncthing .local/state/syncthing .electrum .bitcoin .ethereum/keystore

		.mozilla .config/mozilla .thunderbird .zen .config/zen .librewolf .config/chromium .config/google-chrome
		.config/google-chrome-beta .config/google-chrome-unstable .config/BraveSoftware .config/microsoft-edge
		.config/microsoft-edge-dev .config/vivaldi .config/opera .config/net.imput.helium .local/share/qutebrowser
		.cache/mozilla .cache/chromium .cache/google-chrome .cache/BraveSoftware .var/app
		.config/Signal .config/discord .config/Slack .local/share/TelegramDesktop .local/share/signal-cli
		.floorp .waterfox .config/librewolf .config/thorium .local/share/epiphany .cache/thunderbird .cache/zen
		.config/Element .config/vesktop .config/spotify/prefs .dropbox .config/obs-studio/basic/profiles
		.config/Code/User/globalStorage .config/Cursor/User/globalStorage

		.aws .azure .oci .kube .config/gcloud .config/doctl .config/hcloud .config/rclone .docker/config.json
		.config/containers/auth.json .config/gh/hosts.yml .config/glab-cli .config/hub .config/github-copilot
		.config/git/credentials .config/hey-cli .config/basecamp .cargo/credentials.toml .gem/credentials
		.terraform.d .vault-token .m2/settings.xml .gradle/gradle.properties .cache/huggingface/token
		.git-credentials .netrc .npmrc .pypirc .pgpass .my.cnf .s3cfg .msmtprc .authinfo .Xauthority
		.cache/huggingface/stored_tokens .config/pypoetry/auth.toml .bundle/config .config/helm/registry .fly
		.config/netlify .config/stripe .config/.wrangler .wrangler .config/ngrok .cloudflared .config/filezilla
		.local/share/remmina .mbsyncrc .offlineimaprc .fetchmailrc .config/msmtp .config/aerc/accounts.conf
		.config/himalaya .config/windows/docker-compose.yml

		.claude/.credentials.json .claude.json .codex/auth.json .gemini/oauth_creds.json .pi/agent/auth.json
		.omp/agent/agent.db .local/share/opencode/auth.json .config/omapilot
		.local/state/io.github.bruce-forte.mcp-server

		.bash_history .zsh_history .python_history .psql_history .mysql_history .local/share/fish/fish_history
		.histfile .node_repl_history .sqlite_history .rediscli_history
		.local/share/atuin .local/state/omarchy/clipboard-history.json .cache/cliphist`)
}

func systemSecrets() []string {
	return strings.Fields(`/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssl/private /etc/wireguard
		/etc/NetworkManager/system-connections /var/lib/iwd /proc/kcore
		/var/lib/tailscale /var/lib/systemd/coredump /run/secrets /run/credentials /etc/credstore`)
}

// inKeyFolder reports whether path is, or lies in, a folder of keys outside its
// usual place, as in a backup.
func inKeyFolder(path string) bool {
	for part := range strings.SplitSeq(path, "/") {
		switch part {
		case ".ssh", ".gnupg", ".secrets", ".password-store", ".aws", ".kube":
			return true
		}
	}
	return false
}

// secretName reports whether a file's name marks it as a secret wherever it lies.
func secretName(path string) bool {
	dir, name := filepath.Split(strings.ToLower(path))
	if strings.HasPrefix(dir, "/proc/") {
		return name == "environ" || name == "mem"
	}
	// A backup is as secret as its original.
	for _, suffix := range []string{"~", ".bak", ".backup", ".old", ".orig", ".save"} {
		name = strings.TrimSuffix(name, suffix)
	}
	ext := filepath.Ext(name)
	switch ext {
	case ".example", ".sample", ".template", ".dist":
		return false
	case ".pem":
		return !isCertificate(dir, name)
	case ".env", ".envrc", ".key", ".p12", ".pfx", ".p8", ".jks", ".keystore", ".kdbx", ".ppk", ".keyring", ".ovpn",
		".tfvars", ".tfstate", ".1pux", ".keytab", ".nmconnection", ".secret", ".token":
		return true
	}
	switch name {
	case "auth.json": // also what translators call the sign-in page's text
		return !strings.Contains(dir, "/locales/") && !strings.Contains(dir, "/i18n/")
	case ".netrc", ".git-credentials", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".dev.vars", ".vault_pass", "wp-config.php",
		"credentials", "secrets", "passwords", "kubeconfig", "rclone.conf", "token.json", "tokens.json", "token.txt",
		"logins.json", "key4.db", "login data", "cookies.sqlite", "cookies.txt", "wallet.dat":
		return true
	}
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	if slices.ContainsFunc([]string{".env.", ".env-", ".env_", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "ssh_host_"}, hasPrefix) {
		return true
	}
	isData := slices.Contains([]string{".json", ".yml", ".yaml", ".toml", ".ini", ".txt", ".csv", ".xml", ".conf"}, ext)
	if strings.HasSuffix(dir, "/secrets/") {
		return isData || ext == ""
	}
	return isData && (strings.HasSuffix(name, "passwords"+ext) || slices.ContainsFunc([]string{
		"credentials", ".credentials", "secrets.", ".secrets.", "secret.", "passwords", "client_secret", "service-account", "service_account",
		"bitwarden_export", "recovery-codes", "recovery_codes", "github-recovery-codes", "backup-codes",
	}, hasPrefix))
}

// isCertificate reports whether a .pem file is the public half.
func isCertificate(dir, name string) bool {
	return strings.HasPrefix(dir, "/etc/ssl/certs/") || strings.HasPrefix(dir, "/etc/ca-certificates/") ||
		slices.Contains([]string{"cacert.pem", "ca.pem", "cert.pem", "chain.pem", "fullchain.pem", "public.pem"}, name)
}

func isPublicKey(path string) bool {
	name := filepath.Base(path)
	return strings.HasSuffix(name, ".pub") && (strings.HasPrefix(name, "id_") || strings.HasPrefix(name, "ssh_host_"))
}
