# Copy this to .github/workflows/. In another repository, `uses` names this one: OWNER/REPO@REF.
name: IntentLang

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # `base` needs the history.
      - uses: ./
        with:
          paths: examples
          strict: "true"
          scenarios: "true"
          base: ${{ github.base_ref }} # It is empty on a push, which is not compared.
