version: "2"

run:
  build-tags:
    - browser
    - clients
    - mount
    - postgres
    - sqlsmith

linters:
  default: standard
  enable:
    - copyloopvar
    - durationcheck
    - errorlint
    - nolintlint
    - unconvert
    - wastedassign
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
