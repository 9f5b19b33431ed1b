version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - forbidigo
    - gocognit
    - gocritic
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usetesting
  settings:
    # Imports run from edges to use cases to decisions to words. See docs/architecture.md.
    depguard:
      rules:
        words:
          list-mode: lax
          files: ["**/internal/result/*.go", "**/internal/rule/*.go", "!$test"]
          allow: [sickbay/internal/result$]
          deny: &inward-only
            - {pkg: sickbay/, desc: imports run inward}
            - {pkg: os, desc: words and decisions do no I/O}
            - {pkg: io, desc: words and decisions do no I/O}
            - {pkg: net, desc: words and decisions do no I/O}
        decisions:
          list-mode: lax
          files: ["**/internal/gate/*.go", "**/internal/confirm/*.go", "**/internal/retry/*.go", "**/internal/audit/*.go", "!$test"]
          allow: [sickbay/internal/result$, sickbay/internal/rule$, sickbay/internal/gate$]
          deny: *inward-only
        inputs:
          files: ["**/internal/report/**", "**/internal/manifest/**", "**/internal/repo/**", "**/internal/process/**", "!$test"]
          deny:
            - {pkg: sickbay/internal/gate, desc: inputs know nothing of verdicts}
            - {pkg: sickbay/internal/confirm, desc: inputs know nothing of verdicts}
            - {pkg: sickbay/internal/runner, desc: runners use inputs}
        use-cases:
          files: ["**/internal/**", "!**/internal/cli/**", "!$test"]
          deny:
            - {pkg: sickbay/internal/job, desc: only edges call use cases}
            - {pkg: sickbay/internal/render, desc: only edges show things}
            - {pkg: sickbay/internal/cli, desc: nothing imports an edge}
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      forbid:
        - {pattern: '^fmt\.Print.*$', msg: write to the stream that was passed in}
        - {pattern: '^os\.Exit$', msg: return an exit code}
    gocognit:
      min-complexity: 25
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: ^cmd/, linters: [forbidigo]}

formatters:
  enable: [gofumpt, goimports]
  settings:
    gofumpt:
      module-path: sickbay
    goimports:
      local-prefixes: [sickbay]
