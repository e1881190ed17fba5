version: "2"

run:
  build-tags: [desktop]

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
  exclusions:
    presets: [std-error-handling]
  settings:
    misspell:
      ignore-rules: [teh, recieve]
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        weight:
          files: ["!$test"]
          deny:
            - { pkg: github.com/openai/openai-go/v3$, desc: it adds 11 MB to the binary; use its subpackages }
        doors:
          files: ["**/internal/daemon/**"]
          deny:
            - { pkg: otomo/internal/cli$, desc: imports point down }
            - { pkg: otomo/internal/cli/, desc: imports point down }
        features:
          files:
            - "**/internal/assistant/**"
            - "**/internal/mcp/**"
            - "**/internal/panel/**"
            - "**/internal/digest/**"
            - "**/internal/voice/**"
            - "**/internal/clip/**"
            - "**/internal/kit/**"
          deny:
            - { pkg: otomo/internal/cli$, desc: imports point down }
            - { pkg: otomo/internal/cli/, desc: imports point down }
            - { pkg: otomo/internal/daemon, desc: imports point down }
        assistant:
          files: ["**/internal/**", "!**/internal/{cli,daemon,assistant}/**"]
          deny:
            - { pkg: otomo/internal/assistant, desc: only cli and daemon import a feature }
        mcp:
          files: ["**/internal/**", "!**/internal/{cli,daemon,mcp}/**"]
          deny:
            - { pkg: otomo/internal/mcp, desc: only cli and daemon import a feature }
        panel:
          files: ["**/internal/**", "!**/internal/{cli,daemon,panel}/**"]
          deny:
            - { pkg: otomo/internal/panel, desc: only cli and daemon import a feature }
        digest:
          files: ["**/internal/**", "!**/internal/{cli,daemon,digest}/**"]
          deny:
            - { pkg: otomo/internal/digest, desc: only cli and daemon import a feature }
        voice:
          files: ["**/internal/**", "!**/internal/{cli,daemon,voice}/**"]
          deny:
            - { pkg: otomo/internal/voice, desc: only cli and daemon import a feature }
        clip:
          files: ["**/internal/**", "!**/internal/{cli,daemon,clip}/**"]
          deny:
            - { pkg: otomo/internal/clip, desc: only cli and daemon import a feature }
        kit:
          files: ["**/internal/**", "!**/internal/{cli,daemon,kit}/**"]
          deny:
            - { pkg: otomo/internal/kit, desc: only cli and daemon import a feature }
        core:
          files: ["**/internal/{tools,gate,memory,model}/**"]
          deny:
            - { pkg: otomo/internal/cli$, desc: imports point down }
            - { pkg: otomo/internal/cli/, desc: imports point down }
            - { pkg: otomo/internal/daemon, desc: imports point down }
        foundations:
          files: ["**/internal/{api,desktop,store,config,sys}/**"]
          deny:
            - { pkg: otomo/internal/cli$, desc: imports point down }
            - { pkg: otomo/internal/cli/, desc: imports point down }
            - { pkg: otomo/internal/daemon, desc: imports point down }
            - { pkg: otomo/internal/tools, desc: imports point down }
            - { pkg: otomo/internal/gate, desc: imports point down }
            - { pkg: otomo/internal/memory, desc: imports point down }
            - { pkg: otomo/internal/model, desc: imports point down }
        spawning:
          files: ["**/internal/**", "!**/internal/sys/proc/**", "!**/internal/testenv/**", "!$test"]
          deny:
            - { pkg: os/exec, desc: start processes with sys/proc }

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [otomo]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
