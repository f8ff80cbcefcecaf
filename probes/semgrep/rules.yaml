# Sluice's own rules, used when secops.semgrep_config is absent.
rules:
  - id: js-text-as-code
    languages: [javascript, typescript]
    severity: ERROR
    message: Text that is not a constant is run as code.
    patterns:
      - pattern-either:
          - pattern: eval($CODE)
          - pattern: new Function(..., $CODE)
          - pattern: Function(..., $CODE)
      - pattern-not: eval("...")
      - pattern-not: new Function(..., "...")
      - pattern-not: Function(..., "...")

  - id: js-shell-command
    languages: [javascript, typescript]
    severity: ERROR
    message: A shell runs a command that is not a constant. Use execFile with a list of arguments.
    patterns:
      - pattern-either:
          - pattern: child_process.$RUN($COMMAND, ...)
          - pattern: require("node:child_process").$RUN($COMMAND, ...)
          - patterns:
              - pattern-either:
                  - pattern-inside: |
                      import { $RUN } from "node:child_process"
                      ...
                  - pattern-inside: |
                      const { $RUN } = require("node:child_process")
                      ...
              - pattern: $RUN($COMMAND, ...)
          - patterns:
              - pattern-either:
                  - pattern-inside: |
                      import $LIBRARY from "node:child_process"
                      ...
                  - pattern-inside: |
                      import * as $LIBRARY from "node:child_process"
                      ...
                  - pattern-inside: |
                      const $LIBRARY = require("node:child_process")
                      ...
              - pattern: $LIBRARY.$RUN($COMMAND, ...)
      - metavariable-regex: { metavariable: $RUN, regex: ^exec(Sync)?$ }
      - pattern-not: $ANY("...", ...)

  - id: js-sql-from-text
    languages: [javascript, typescript]
    severity: ERROR
    message: A value is joined into SQL. Pass it as a parameter.
    patterns:
      - pattern-either:
          - pattern: $DB.$RUN(`...${$VALUE}...`, ...)
          - pattern: $DB.$RUN($START + $VALUE, ...)
      - pattern-not: $DB.$RUN("...", ...)
      - metavariable-regex: { metavariable: $RUN, regex: ^(query|execute|exec|prepare|raw|run|all|get)$ }
      - pattern: $DB.$RUN($SQL, ...)
      - metavariable-regex: &sql
          metavariable: $SQL
          regex: (?is).*\b(select\b.*\bfrom|insert\s+into|update\b.*\bset|delete\s+from)\b

  - id: js-raw-html
    languages: [javascript, typescript]
    severity: WARNING
    message: A value is written into a page as HTML. Set textContent, or build elements.
    patterns:
      - pattern-either:
          - pattern: $NODE.innerHTML = $VALUE
          - pattern: $NODE.outerHTML = $VALUE
          - pattern: $NODE.insertAdjacentHTML($WHERE, $VALUE)
          - pattern: document.write($VALUE)
      - pattern-not: $NODE.$PROPERTY = "..."
      - pattern-not: $NODE.$METHOD(..., "...")

  - id: js-tls-unchecked
    languages: [javascript, typescript]
    severity: ERROR
    message: The server's certificate is not checked.
    pattern-either:
      - pattern: "({ rejectUnauthorized: false })"
      - pattern: process.env.NODE_TLS_REJECT_UNAUTHORIZED = $VALUE

  - id: js-weak-cipher
    languages: [javascript, typescript]
    severity: WARNING
    message: This cipher or mode is broken. Use AES-GCM or ChaCha20-Poly1305.
    patterns:
      - pattern-either:
          - pattern: $CRYPTO.createCipheriv($NAME, ...)
          - pattern: createCipheriv($NAME, ...)
      - metavariable-regex: { metavariable: $NAME, regex: '(?i).*\b(des\d?|rc[24]|bf|ecb)\b' }

  - id: php-text-as-code
    languages: [php]
    severity: ERROR
    message: Text that is not a constant is run as code.
    patterns:
      - pattern: eval($CODE);
      - pattern-not: eval('...');

  - id: php-shell-command
    languages: [php]
    severity: ERROR
    message: Request data reaches a shell. Pass it through escapeshellarg.
    mode: taint
    pattern-sources: &request
      - pattern: $_GET
      - pattern: $_POST
      - pattern: $_REQUEST
      - pattern: $_COOKIE
    pattern-sanitizers:
      - pattern: escapeshellarg(...)
      - pattern: intval(...)
      - pattern: (int) $VALUE
    pattern-sinks:
      - pattern: exec(...)
      - pattern: shell_exec(...)
      - pattern: system(...)
      - pattern: passthru(...)
      - pattern: popen(...)

  - id: php-sql-from-request
    languages: [php]
    severity: ERROR
    message: Request data is joined into SQL. Pass it as a parameter.
    mode: taint
    pattern-sources: *request
    pattern-sanitizers:
      - pattern: $DB->quote(...)
      - pattern: $DB->real_escape_string(...)
      - pattern: mysqli_real_escape_string(...)
      - pattern: intval(...)
      - pattern: (int) $VALUE
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $DB->query($SQL, ...)
              - pattern: $DB->exec($SQL)
              - pattern: $DB->prepare($SQL)
              - pattern: mysqli_query($DB, $SQL, ...)
          - focus-metavariable: $SQL

  - id: php-request-printed
    languages: [php]
    severity: WARNING
    message: Request data is printed as HTML. Pass it through htmlspecialchars.
    mode: taint
    options: { taint_assume_safe_functions: true }
    pattern-sources: *request
    pattern-sanitizers:
      - pattern: (int) $VALUE
    pattern-sinks:
      - pattern: echo ...;
      - pattern: print(...);

  - id: php-unserialize
    languages: [php]
    severity: ERROR
    message: unserialize can build any object. Use JSON, or set allowed_classes.
    pattern: unserialize($DATA)

  - id: php-tls-unchecked
    languages: [php]
    severity: ERROR
    message: The server's certificate is not checked.
    pattern-either:
      - pattern: curl_setopt($HANDLE, CURLOPT_SSL_VERIFYPEER, false)
      - pattern: curl_setopt($HANDLE, CURLOPT_SSL_VERIFYPEER, 0)

  - id: python-text-as-code
    languages: [python]
    severity: ERROR
    message: Text that is not a constant is run as code.
    patterns:
      - pattern-either:
          - pattern: eval($CODE, ...)
          - pattern: exec($CODE, ...)
      - pattern-not: $RUN("...", ...)

  - id: python-shell-command
    languages: [python]
    severity: ERROR
    message: A shell runs a command that is not a constant. Give subprocess a list of arguments.
    patterns:
      - pattern-either:
          - pattern: os.system($COMMAND)
          - pattern: os.popen($COMMAND, ...)
          - pattern: subprocess.$RUN($COMMAND, ..., shell=True, ...)
      - pattern-not: $ANY("...", ...)

  - id: python-sql-from-text
    languages: [python]
    severity: ERROR
    message: A value is joined into SQL. Pass it as a parameter.
    patterns:
      - pattern-either:
          - pattern: $DB.execute(f"...{$VALUE}...", ...)
          - pattern: $DB.execute("..." % $VALUE, ...)
          - pattern: $DB.execute("...".format(...), ...)
          - pattern: $DB.execute($START + $VALUE, ...)
      - pattern-not: $DB.execute("...", ...)
      - pattern: $DB.execute($SQL, ...)
      - metavariable-regex: *sql

  - id: python-unsafe-load
    languages: [python]
    severity: ERROR
    message: Loading this can run any code. Use JSON or yaml.safe_load.
    pattern-either:
      - pattern: pickle.load(...)
      - pattern: pickle.loads(...)
      - pattern: yaml.unsafe_load(...)
      - pattern: yaml.load($DATA, Loader=yaml.Loader)
      - pattern: yaml.load($DATA, Loader=yaml.UnsafeLoader)

  - id: python-tls-unchecked
    languages: [python]
    severity: ERROR
    message: The server's certificate is not checked.
    pattern-either:
      - pattern: requests.$METHOD(..., verify=False, ...)
      - pattern: httpx.$METHOD(..., verify=False, ...)
      - pattern: ssl._create_unverified_context(...)
