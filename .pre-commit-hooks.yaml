- id: intentlang-check
  name: intentlang check
  description: Finds broken error strategies and other mistakes in IntentLang files.
  entry: intentlang check --force-exclude
  language: python
  files: \.ias$
  require_serial: true

- id: intentlang-format
  name: intentlang format
  description: Lays IntentLang files out.
  entry: intentlang format --force-exclude
  language: python
  files: \.ias$
  require_serial: true

- id: intentlang-test
  name: intentlang test
  description: Runs the outage scenarios in .sim.toml files.
  entry: intentlang test
  language: python
  files: \.(ias|sim\.toml)$
  pass_filenames: false
