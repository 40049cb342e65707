version: "2"
linters:
  default: standard
  settings:
    errcheck:
      # These return the diagnostic that they have recorded or changed, only so that calls can be chained.
      exclude-functions:
        - (*asmbook/assembler.Statement).Failf
        - (*asmbook/machine/diagnostic.Diagnostic).At
        - (*asmbook/machine/diagnostic.Diagnostic).Advisef
        - (*asmbook/machine/diagnostic.Diagnostic).Notef
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  allow-parallel-runners: true
