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
          files: ["**/internal/result/*.go", "**/internal/rule/*.go", "**/internal/filter/*.go", "**/internal/moment/*.go", "**/internal/redact/*.go", "!$test"]
          allow: [sickbay/internal/result$, net/url$]
          deny: &inward-only
            - {pkg: sickbay/, desc: imports run inward}
            - {pkg: os, desc: words and decisions do no I/O}
            - {pkg: io, desc: words and decisions do no I/O}
            - {pkg: net, desc: words and decisions do no I/O}
        decisions:
          list-mode: lax
          files: ["**/internal/gate/*.go", "**/internal/confirm/*.go", "**/internal/retry/*.go", "**/internal/rerun/*.go", "**/internal/skips/*.go", "**/internal/audit/*.go", "**/internal/detect/*.go", "**/internal/backtest/*.go", "**/internal/triage/*.go", "**/internal/shard/*.go", "**/internal/alias/*.go", "!$test"]
          allow: [sickbay/internal/result$, sickbay/internal/rule$, sickbay/internal/gate$, sickbay/internal/detect$]
          deny: *inward-only
        wire:
          list-mode: lax
          files: ["**/internal/wire/*.go", "!$test"]
          allow: [sickbay/internal/result$, sickbay/internal/rule$, sickbay/internal/gate$, sickbay/internal/detect$, sickbay/internal/backtest$, sickbay/internal/triage$, sickbay/internal/shard$]
          deny: [{pkg: sickbay/, desc: both sides share these types}]
        inputs:
          files:
            - "**/internal/report/**"
            - "**/internal/manifest/**"
            - "**/internal/repo/**"
            - "**/internal/process/**"
            - "**/internal/ci/**"
            - "**/internal/fingerprint/**"
            - "**/internal/source/**"
            - "**/internal/github/**"
            - "!$test"
          deny:
            - {pkg: sickbay/internal/gate, desc: inputs know nothing of verdicts}
            - {pkg: sickbay/internal/confirm, desc: inputs know nothing of verdicts}
            - {pkg: sickbay/internal/runner, desc: runners use inputs}
        job-side:
          files: ["**/internal/job/**", "**/internal/lab/**", "**/internal/record/**", "**/internal/runner/**", "**/internal/client/**", "**/internal/render/**", "**/internal/mcp/**", "!$test"]
          deny:
            - {pkg: sickbay/internal/store, desc: commands reach a history through its API}
            - {pkg: sickbay/internal/history, desc: commands reach a history through its API}
            - {pkg: sickbay/internal/quarantine, desc: commands reach a history through its API}
            - {pkg: sickbay/internal/automation, desc: commands reach a history through its API}
        store:
          list-mode: lax
          files: ["**/internal/store/*.go", "!$test"]
          allow: [sickbay/internal/result$, sickbay/internal/wire$]
          deny: [{pkg: sickbay/, desc: use cases call the store}]
        use-cases:
          files: ["**/internal/**", "!**/internal/cli/**", "!**/internal/server/**", "!**/internal/web/**", "!**/internal/mcp/**", "!$test"]
          deny:
            - {pkg: sickbay/internal/job, desc: only edges call use cases}
            - {pkg: sickbay/internal/render, desc: only edges show things}
            - {pkg: sickbay/internal/cli$, desc: nothing imports an edge}
            - {pkg: sickbay/internal/api, desc: nothing imports an edge}
            - {pkg: sickbay/internal/server, desc: nothing imports an edge}
            - {pkg: sickbay/internal/web, desc: nothing imports an edge}
            - {pkg: sickbay/internal/mcp, desc: nothing imports an edge}
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      forbid:
        - {pattern: '^fmt\.Print.*$', msg: write to the stream that was passed in}
        - {pattern: '^os\.Exit$', msg: return an exit code}
    thelper:
      test: {begin: false} # it takes the body of a test on each database for a helper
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
