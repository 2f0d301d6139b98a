version: "2"

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - godox
    - intrange
    - misspell
    - nilnesserr
    - nolintlint
    - revive
    - rowserrcheck
    - testifylint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      # Imports point one way:
      #   cli > httpapi > plan, graph, resolvers > loaders, live > service > ledger, pager > mirror > cache, store > feed
      #   cli > importer > ledger
      #   cli > webhook > store
      # Each rule lists what a layer may import of this module. Tests may import anything.
      rules:
        leaves:
          list-mode: lax
          files: ["${config-path}/internal/feed/**", "${config-path}/internal/testenv/**", "!$test"]
          deny: [{ pkg: zfeed/, desc: imports point one way }]
        storage:
          list-mode: lax
          files: ["${config-path}/internal/store/**", "${config-path}/cache/**", "${config-path}/internal/memory/**", "!$test"]
          deny: [{ pkg: zfeed/, desc: imports point one way }]
          allow:
            - zfeed/internal/feed
            - zfeed/internal/failure
            - zfeed/internal/budget
            - zfeed/internal/batch
            - zfeed/internal/tcp
        ledger:
          list-mode: lax
          files: ["${config-path}/internal/ledger/**", "!$test"]
          deny: [{ pkg: zfeed/, desc: imports point one way }]
          allow:
            - zfeed/internal/feed
            - zfeed/internal/store
        mirror:
          list-mode: lax
          files: ["${config-path}/internal/mirror/**", "!$test"]
          deny: [{ pkg: zfeed/, desc: imports point one way }]
          allow:
            - zfeed/internal/feed
            - zfeed/internal/failure
            - zfeed/internal/budget
            - zfeed/internal/memory
            - zfeed/internal/store
            - zfeed/cache
            - zfeed/internal/batch
        webhook:
          list-mode: lax
          files: ["${config-path}/internal/webhook/**", "!$test"]
          deny: [{ pkg: zfeed/, desc: imports point one way }]
          allow:
            - zfeed/internal/feed
            - zfeed/internal/store
            - zfeed/internal/failure
        importer:
          list-mode: lax
          files: ["${config-path}/internal/importer/**", "!$test"]
          deny: [{ pkg: zfeed/, desc: imports point one way }]
          allow:
            - zfeed/internal/feed
            - zfeed/internal/store
            - zfeed/internal/ledger
            - zfeed/internal/importer
        pager:
          list-mode: lax
          files: ["${config-path}/internal/pager/**", "!$test"]
          deny: [{ pkg: zfeed/, desc: imports point one way }]
          allow:
            - zfeed/internal/feed
            - zfeed/internal/budget
            - zfeed/internal/store
            - zfeed/internal/mirror
        service:
          list-mode: lax
          files: ["${config-path}/internal/service/**", "!$test"]
          deny: [{ pkg: zfeed/, desc: imports point one way }]
          allow:
            - zfeed/internal/feed
            - zfeed/internal/budget
            - zfeed/internal/pager
            - zfeed/internal/store
            - zfeed/cache
            - zfeed/internal/ledger
            - zfeed/internal/mirror
            - zfeed/internal/batch
        live:
          list-mode: lax
          files: ["${config-path}/internal/live/**", "!$test"]
          deny: [{ pkg: zfeed/, desc: imports point one way }]
          allow:
            - zfeed/internal/feed
            - zfeed/internal/budget
            - zfeed/internal/pager
            - zfeed/internal/store
            - zfeed/internal/mirror
            - zfeed/internal/service
            - zfeed/internal/tcp
        loaders:
          list-mode: lax
          files: ["${config-path}/loaders/**", "!$test"]
          deny: [{ pkg: zfeed/, desc: imports point one way }]
          allow:
            - zfeed/internal/feed
            - zfeed/internal/pager
            - zfeed/internal/store
            - zfeed/cache
            - zfeed/internal/ledger
            - zfeed/internal/mirror
            - zfeed/internal/service
        graphql:
          list-mode: lax
          files: ["${config-path}/internal/plan/**", "${config-path}/graph/**", "${config-path}/resolvers/**", "!$test"]
          deny: [{ pkg: zfeed/, desc: imports point one way }]
          allow:
            - zfeed/internal/feed
            - zfeed/internal/budget
            - zfeed/internal/pager
            - zfeed/internal/service
            - zfeed/loaders
            - zfeed/internal/plan
            - zfeed/graph
            - zfeed/resolvers
            - zfeed/internal/live
        httpapi:
          list-mode: lax
          files: ["${config-path}/internal/httpapi/**", "!$test"]
          deny: [{ pkg: zfeed/, desc: imports point one way }]
          allow:
            - zfeed/internal/feed
            - zfeed/internal/budget
            - zfeed/internal/service
            - zfeed/loaders
            - zfeed/internal/plan
            - zfeed/graph
            - zfeed/resolvers
            - zfeed/internal/auth
            - zfeed/internal/httpapi
            - zfeed/internal/http1
        http1:
          list-mode: lax
          files: ["${config-path}/internal/http1/**", "!$test"]
          deny: [{ pkg: zfeed/, desc: imports point one way }]
          allow:
            - zfeed/internal/feed
            - zfeed/internal/budget
            - zfeed/internal/batch
            - zfeed/internal/tcp
    errcheck:
      exclude-functions:
        - (*database/sql.Tx).Rollback
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,*testing.B,testing.TB" }]
        - name: context-keys-type
        - name: dot-imports
        - name: error-return
        - name: error-strings
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
        - name: var-naming
    staticcheck:
      # The default set, less QF1008: naming an embedded field can be clearer.
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -QF1008]
    testifylint:
      disable:
        - float-compare # scores and decoded JSON numbers are compared exactly
        - require-error # a test may go on after a wrong error
  exclusions:
    presets:
      - std-error-handling
    paths:
      - node_modules

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - zfeed

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
