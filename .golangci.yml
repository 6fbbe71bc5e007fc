version: "2"

run:
  timeout: 10m
  build-tags: [sources]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocheckcompilerdirectives
    - gochecknoinits
    - godox
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        engine:
          files: ["**/engine/**", "!$test"]
          deny:
            - { pkg: net/http, desc: the host supplies the network }
            - { pkg: os, desc: the host supplies files and the environment }
            - { pkg: syscall, desc: the engine runs unchanged on every host }
            - { pkg: regexp, desc: too large for cusp.wasm }
            - { pkg: text/template, desc: too large for cusp.wasm }
            - { pkg: encoding/xml, desc: too large for cusp.wasm }
            - { pkg: crypto, desc: too large for cusp.wasm }
            - { pkg: encoding/json$, desc: use encoding/json/v2 }
            - { pkg: github.com/cuspsearch/cusp/wasm, desc: engine imports no other folder }
        below-the-server:
          files: ["**/engine/**", "**/wasm/**", "**/playground/**", "!**/scripts/**", "!$test"]
          deny:
            - { pkg: github.com/cuspsearch/cusp/server, desc: only scripts import the server }
            - { pkg: github.com/cuspsearch/cusp/scripts, desc: nothing imports scripts }
        below-the-playground:
          files: ["**/engine/**", "**/wasm/**", "!$test"]
          deny:
            - { pkg: github.com/cuspsearch/cusp/playground, desc: engine and wasm know nothing of pages }
        playground:
          files: ["**/playground/**", "!$test"]
          deny:
            - { pkg: github.com/cuspsearch/cusp/wasm, desc: playground imports only engine }
        # Each of these can open a connection, so it stays where it is handed the guarded dialer.
        network-libraries:
          files: ["!**/server/outbound/**", "!**/server/source/blob/**", "!**/server/source/rows/**", "!**/scripts/**", "!$test"]
          deny:
            - { pkg: net/smtp, desc: call out through server/outbound }
            - { pkg: database/sql, desc: call out through server/outbound }
            - { pkg: github.com/Azure, desc: call out through server/outbound }
            - { pkg: github.com/jackc, desc: call out through server/outbound }
            - { pkg: github.com/microsoft, desc: call out through server/outbound }
            - { pkg: github.com/wneessen, desc: call out through server/outbound }
    errcheck:
      exclude-functions:
        - (io.Closer).Close
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^math\.(A?(Sin|Cos|Tan|sin|cos|tan)h?|Sincos|Atan2|Exp|Exp2|Expm1|Log|Log2|Log10|Log1p|Pow|Cbrt|Hypot|Erfc?|Erfinv|Gamma|Lgamma|FMA)$
          msg: its last bits differ between hosts; use engine/portable
        - pattern: ^(net\.(Dial\w*|Lookup\w+|\w*Resolver)|tls\.Dial\w*|http\.(Get|Head|Post|PostForm|(Default)?(Client|Transport))|sql\.Open)$
          msg: call out through server/outbound
    misspell:
      mode: restricted
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
        - name: error-return
        - name: exported
          arguments: [disable-stuttering-check, disable-checks-on-constants]
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
    staticcheck:
      # Error messages are whole sentences, as Azure's are.
      checks: [all, -ST1000, -ST1003, -ST1005, -QF1001, -QF1008]
    usestdlibvars:
      # The engine may not import net/http for its constants.
      http-method: false
      http-status-code: false
  exclusions:
    generated: strict
    rules:
      - linters: [errcheck]
        source: ^\s*defer [\w.]+\.Close\(\)$
      - linters: [forbidigo]
        text: engine/portable
        path-except: ^engine/
      - linters: [forbidigo]
        text: server/outbound
        path: ^(server/outbound|scripts)/
      - linters: [forbidigo]
        path: ^engine/portable/|_test\.go$

formatters:
  enable: [gofmt, goimports]
  exclusions:
    generated: strict

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
