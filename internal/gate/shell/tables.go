package shell

// always is the form that matches every call.
const always = "..."

func fileReaders() []tool {
	return []tool{
		{names: "ls dir vdir stat realpath readlink basename dirname namei lsattr getfacl seq expr factor numfmt sleep yes tr which whereis",
			options: "*", reads: always},
		{names: "df du", options: "* --files0-from<", reads: always},
		{names: "cat tac rev nl expand unexpand fold fmt paste join comm cmp column od strings sum",
			options: "*", reads: always, content: true},
		{names: "bc", options: "-lqsw --mathlib --quiet --standard --warn", reads: always, content: true},
		{names: "zcat", options: "-fq", reads: always, content: true},
		{names: "head tail", options: "* -n:c: --lines: --bytes:", reads: always, content: true},
		{names: "cut", options: "* -b:c:d:f: --delimiter: --fields: --characters:", reads: always, content: true},
		{names: "wc", options: "* --files0-from@", reads: always, content: true},
		{names: "hexdump", options: "* -n:s:e:f< --format-file<", reads: always, content: true},
		{names: "base64 base32", options: "* -w:", reads: always, content: true},
		{names: "md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum shasum cksum", options: "* --check",
			reads: always, content: true, blind: "-c --check"},
		{names: "sort", reads: always, content: true, options: `-bcCdfghiMmnrRsuVzk:t:S:o> --output> --key: --field-separator: --reverse
			--unique --numeric-sort --human-numeric-sort --version-sort --general-numeric-sort --ignore-case --stable --check
			--zero-terminated --parallel: --files0-from@`},
		{names: "shuf", options: "-erzn:i:o> --output> --head-count: --input-range: --echo", reads: always, content: true},
		{names: "uniq", options: "-cdDiuzf:s:w: --count --repeated --unique --ignore-case", reads: always, content: true, output: true},
		{names: "xxd", wordFlags: "-ps -plain", unbundled: "cgls", options: "+ -abeipruc:g:l:s:", reads: always, content: true, output: true},
		{names: "diff", reads: always, recursive: always, blind: "-r --recursive", options: `# -abBcdEiNpqrstTuwyZC:U:W:x:I:X< --brief
			--recursive --unified --context --color --side-by-side --suppress-common-lines --ignore-case --ignore-all-space
			--ignore-space-change --ignore-blank-lines --new-file --exclude: --label: --strip-trailing-cr --report-identical-files`},
		{names: "file", options: "-bhiLkN0 --brief --mime --mime-type --mime-encoding --dereference", reads: always, content: true},
		{names: "tree", unbundled: "oRH", reads: always, options: `-adfFhipsugDCnrtvxlJQL:I:P:o> --dirsfirst --du --prune --noreport --gitignore
			--charset: --filelimit: --sort:`},
		{names: "eza exa", reads: always, options: `-1aAlhTRrFDfgGiL:s:I: --all --long --tree --level: --sort: --icons --git --git-ignore
			--color --group-directories-first --ignore-glob:`},
		{names: "bat", options: "-pnAPl:r: --plain --number --language: --line-range: --style: --color: --no-pager", reads: always, content: true},
		{names: "man", options: "-kfwa --where --apropos --whatis", reads: always},
		{names: "whatis apropos", options: "-aew", reads: always},
		{names: "unzip", options: "+ -lvtqp", reads: "-l|-v|-t|-p", routine: true, content: true},
		{names: "gzip gunzip xz unxz zstd bzip2 bunzip2 zip patch", changes: always},
		{names: "mkdir rmdir touch mktemp mkfifo trash trash-put sync", changes: always},
		{names: "wipefs blkdiscard mkswap mke2fs", destroys: always, root: true},
		{names: "sgdisk", destroys: "-Z|-z|-o|-d|--zap-all|--clear", root: true},
		{names: "parted", destroys: "* mklabel|rm", root: true},
		{names: "cryptsetup", destroys: "luksFormat|erase|luksErase", root: true},
		{names: "btrfs", destroys: "subvolume delete", reads: "filesystem df|usage|show, subvolume list|show", options: "-h", root: true},
		{names: "crontab", options: "-l", reads: "-l $", destroys: "-r"},
		{names: "gio", changes: "trash|open|mkdir", destroys: "remove, trash --empty"},
	}
}

func systemTools() []tool {
	return []tool{
		{names: `free uptime uname arch nproc whoami id groups who w users tty logname cal locale printenv getconf lscpu lsmem lsusb lsmod
			lsblk findmnt lslocks vmstat pgrep pidof pstree systemd-detect-virt`, options: "*", reads: always},
		{names: "ps", options: "* -o:O:p:u:U:C:g:G:t: --sort: --format: --pid: --ppid: --user:", reads: always},
		{names: "top", options: "-bciHSw?1n:d:o:p:u:U:e:E:", reads: "-b"},
		{names: "lspci", options: "-vknmtDs:d:", reads: always},
		{names: "date", options: "-uRd:r:f<I? --utc --date: --reference: --iso-8601 --rfc-3339: --rfc-email", reads: always, changes: "-s|--set", root: true},
		{names: "hostname", options: "-fsdiIA --fqdn --short", reads: "$", changes: "*", root: true},
		{names: "sensors", options: "-Afju", reads: always},
		{names: "acpi", options: "-abtiV", reads: always},
		{names: "dmesg", options: "-THkxtel: --level: --ctime --human --color --since:", reads: "$"},
		{names: "sysctl", options: "-an", reads: "-a $", changes: "-w|-p|--system", root: true},
		{names: "mount", reads: "$", changes: "*, -a", root: true},
		{names: "swapon", options: "-s --show", reads: "-s|--show $", changes: "*, -a", root: true},
		{names: "umount swapoff modprobe rmmod useradd usermod groupadd mkinitcpio", changes: always, root: true},
		{names: "fc-list fc-match pactree", options: "-arsuvf:d:", reads: always},
		{names: "journalctl", reads: always, changes: "--rotate|--flush|--sync", destroys: "--vacuum-time|--vacuum-size|--vacuum-files",
			options: `# -bkerxfqalmnu:p:o:t:g:S:U: --user --system --unit: --user-unit: --priority: --output: --identifier: --grep: --since:
			--until: --lines --boot --dmesg --reverse --follow --quiet --no-pager --no-hostname --utc --list-boots --disk-usage --catalog`},
		{names: "systemctl", session: true, options: `-alqt:p:n:o: --user --system --all --full --quiet --failed --no-pager --no-legend --plain
			--type: --state: --property: --value --lines: --output: --reverse`,
			reads: `$, status|show|cat|is-active|is-enabled|is-failed|is-system-running|get-default,
				list-units|list-unit-files|list-timers|list-sockets|list-dependencies|list-jobs`,
			changes: "start|stop|restart|reload|enable|disable|mask|unmask|daemon-reload|reset-failed|kill|reboot|poweroff|suspend|hibernate"},
		{names: "hostnamectl timedatectl localectl loginctl resolvectl networkctl coredumpctl", session: true, options: "-ap: --no-pager --no-legend --value --property:",
			reads:   "$, status|show|list|info|query|list-timezones|list-sessions|list-users|show-session|show-user|session-status|timesync-status",
			changes: "set-timezone|set-time|set-ntp|set-hostname|set-locale|lock-session|flush-caches"},
		{names: "systemd-analyze", session: true, options: "--user --no-pager", reads: "$, time|blame|critical-chain"},
		{names: "nmcli", session: true, options: "-tpf:g:m:c: --terse --pretty --fields: --get-values: --active",
			reads: `$, general|g|device|dev|d|connection|con|c|radio|r|networking $, general|g|device|dev|d status, radio|r wifi|all $,
				device|dev|d|connection|con|c show, device|dev|d wifi $, device|dev|d wifi list, networking connectivity`,
			changes: "connection|con|c up|down|add|modify, device|dev|d wifi connect|rescan, radio|r * on|off, networking on|off"},
		{names: "iwctl", session: true, reads: "device|station|known-networks list, station * show|get-networks", changes: "station * connect|disconnect|scan"},
		{names: "ip", wordFlags: "-br -brief -color -json", session: true, options: "-46cjpsdor", reads: "a|addr|address|l|link|r|route|n|neigh|rule $, a|addr|address|link|r|route|n|neigh|rule show|list|get",
			changes: "* add|del|delete|set|flush", root: true},
		{names: "ss", session: true, options: "-tulpnaxsrieomH46", reads: always},
		{names: "lsof", session: true, options: "-nPti?p:u:c:", reads: always},
		{names: "ping", session: true, options: "-46nqc:W:w:i:", reads: always},
		{names: "dig host nslookup getent", session: true, options: "-46xt:", reads: always},
		{names: "checkupdates", session: true, reads: "$"},
		{names: "hyprctl", session: true, options: "-j", changes: "reload|notify|setcursor|switchxkblayout",
			reads: `clients|monitors|workspaces|activewindow|activeworkspace|devices|layers|binds|version|cursorpos|configerrors $,
				instances|systeminfo|animations|layouts|workspacerules $, monitors all $, getoption * $`},
		{names: "pactl", session: true, options: "-f: --format:", reads: "list|info|stat|get-default-sink|get-default-source|get-sink-volume|get-sink-mute|get-source-volume|get-source-mute",
			changes: "set-default-sink|set-default-source|set-sink-volume|set-sink-mute|set-source-volume|set-source-mute"},
		{names: "wpctl", session: true, options: "-nk", reads: "status|inspect|get-volume", changes: "set-volume|set-mute|set-default"},
		{names: "playerctl", session: true, options: "-alp:f: --player: --format: --list-all", reads: "status|metadata, volume|position $, -l|--list-all $",
			changes: "play|pause|play-pause|stop|next|previous, volume|position *"},
		{names: "brightnessctl", options: "-lmd:c: --list", reads: "$, get|g|max|m|info|i $", changes: "set|s"},
		{names: "bluetoothctl", session: true, reads: "show|list|devices|info", changes: "power|connect|disconnect|pair|trust"},
		{names: "powerprofilesctl", session: true, reads: "$, get|list", changes: "set"},
		{names: "upower", session: true, options: "-edbi: --enumerate --dump --show-info:", reads: "$"},
		{names: "rfkill", reads: "$, list", changes: "block|unblock"},
		{names: "nvidia-smi", session: true, options: "-Lq --query-gpu: --format:", reads: "$"},
		{names: "flatpak", options: "--app --runtime --user --system --columns:", reads: "list|info", changes: "install|update|uninstall", destroys: "--delete-data"},
		{names: "apt apt-get dnf", changes: "install|remove|purge|update|upgrade|autoremove", root: true},
		{names: "notify-send wl-copy", changes: always, noVersion: true},
		{names: "kill pkill killall", changes: always, does: "signals or ends running programs", noVersion: true},
		{names: "reboot poweroff shutdown", changes: always, does: "restarts or stops the machine", noVersion: true},
	}
}

func developerTools() []tool {
	const packageVerbs = "install|i|ci|add|remove|rm|uninstall|update|upgrade|init|audit|outdated|dedupe|prune|pack|view|info|test|t, cache clean"
	return []tool{
		{names: "go", options: "-m", reads: "version|help|doc|env, list", runs: "run|tool",
			changes: "build|test|vet|generate|fmt|fix|get|install|mod|work|clean, env -w|-u"},
		{names: "gofmt goimports gofumpt", options: "-ldse", reads: always, changes: "-w", recursive: always},
		{names: "cargo", runs: "run|r", changes: "build|b|check|c|test|t|clippy|fmt|doc|add|remove|update|install|clean|bench|fetch|new|init|tree|metadata|fix"},
		{names: "npm pnpm", options: "-g --depth: --json --global", reads: "ls|list", changes: packageVerbs},
		{names: "yarn bun", changes: packageVerbs},
		{names: "pytest", changes: always, noVersion: true},
		{names: "pip pip3", options: "--format:", reads: "list|show|freeze", changes: "install|uninstall|download"},
		{names: "uv poetry pipx bundle composer gem rustup mise", changes: "install|add|remove|sync|lock|update|upgrade|venv|use|uninstall, pip install|uninstall|sync"},
		{names: "tsc eslint prettier biome ruff black isort mypy rustfmt shfmt golangci-lint staticcheck jest vitest gcc g++ cc clang rustc", changes: always},
		{names: "shellcheck", options: "-f:s:e:S:", reads: always, content: true},
		{names: "gh", session: true, options: `-cR:L:s:A:l:q:S:B:H:b:u: --repo: --limit: --state: --author: --assignee: --label: --json: --jq: --search:
			--base: --head: --branch: --workflow: --status: --comments --log --log-failed --name-only --paginate --owner:`,
			reads:    "pr|issue|run|release|repo|workflow|gist|label list|view|status|diff|checks, status|search, auth status, api * $",
			changes:  "pr|issue|release|repo|gist|label create|edit|comment|close|reopen|merge|review|ready|checkout|clone|fork|upload|download, run rerun|cancel|download, workflow run",
			destroys: "repo|release|issue|gist|run|secret delete, repo sync --force, pr checkout -f|--force"},
		{names: "docker podman", session: true, options: "-aqsf:n: --all --quiet --filter: --format: --no-trunc --no-stream --tail: --since: --size",
			reads:    "ps|images|info|version|logs|inspect|stats|top|port|history, container|image|volume|network ls|list|inspect, system df, compose ps|logs|ls",
			changes:  "build|pull|push|tag|start|stop|restart|kill|rm|rmi|create, compose up|down|build|pull|start|stop|restart, volume|network create",
			destroys: "system|volume|container|image|builder|network prune, system reset, volume rm|remove, compose down -v|--volumes, rm -f|-v|--force|--volumes"},
		{names: "docker-compose", changes: "up|down|build|pull|start|stop|restart", destroys: "down -v|--volumes"},
		{names: "kubectl", session: true, options: "-An:o:l: --namespace: --output: --all-namespaces", reads: "describe|logs|version, get pods|pod|nodes|services|svc|deployments|namespaces|events",
			changes: "apply|create|scale|rollout", destroys: "delete"},
		{names: "terraform tofu", changes: "init|fmt|validate|plan", destroys: "destroy"},
		{names: "dropdb", destroys: always},
	}
}
