name: IntentLang check
description: Finds broken error strategies in IntentLang files, and runs their outage scenarios.
branding:
  icon: life-buoy
  color: blue

inputs:
  paths:
    description: Files or folders to check, one on each line.
    default: .
  strict:
    description: Whether warnings fail the step too.
    default: "false"
  baseline:
    description: A file written by `intentlang check --write-baseline`.
    default: ""
  scenarios:
    description: Whether to run the .sim.toml files under `paths` as well.
    default: "false"
  base:
    description: >-
      A branch or commit to compare with, such as `github.base_ref`. A regression fails the step, and
      the report goes to the job's summary. It needs `fetch-depth: 0` on actions/checkout.
    default: ""

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        # Later steps of the workflow keep their own Python. The price is that on a self-hosted
        # runner this one finds its libpython only through LD_LIBRARY_PATH, which each step sets.
        update-environment: false
    - name: Install intentlang-ls
      id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        target="$RUNNER_TEMP/intentlang"
        "$PYTHON" -I -m pip install --quiet --upgrade --target "$target" \
          -r "$GITHUB_ACTION_PATH/requirements/runtime.txt"
        "$PYTHON" -I -m pip install --quiet --upgrade --target "$target" --no-deps "$GITHUB_ACTION_PATH"
    - name: Check
      shell: bash
      # Inputs arrive as variables, so that no shell ever reads them as code.
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PATHS: ${{ inputs.paths }}
        STRICT: ${{ inputs.strict }}
        BASELINE: ${{ inputs.baseline }}
        SCENARIOS: ${{ inputs.scenarios }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        intentlang() { PYTHONPATH="$RUNNER_TEMP/intentlang" "$PYTHON" -P -m intentlang_ls "$@"; }
        paths=()
        while IFS= read -r path; do [ -z "$path" ] || paths+=("$path"); done <<< "${PATHS:-.}"
        flags=(--output-format github)
        # A misspelt switch must not turn its check off.
        is_on() {
          case "$2" in
            true | True | TRUE | yes | on | 1) return 0 ;;
            false | False | FALSE | no | off | 0 | "") return 1 ;;
          esac
          echo "::error::The input $1 must be true or false."
          exit 2
        }
        if is_on strict "$STRICT"; then flags+=(--strict); fi
        [ -z "$BASELINE" ] || flags+=("--baseline=$BASELINE")
        intentlang check "${flags[@]}" -- "${paths[@]}"
        if is_on scenarios "$SCENARIOS"; then
          intentlang test --output-format github -- "${paths[@]}"
        fi
    - name: Compare with the base
      # The reviewer gets the summary even where the check has failed.
      if: ${{ !cancelled() && steps.install.outcome == 'success' && inputs.base != '' }}
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PATHS: ${{ inputs.paths }}
        BASE: ${{ inputs.base }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        paths=()
        while IFS= read -r path; do [ -z "$path" ] || paths+=("$path"); done <<< "${PATHS:-.}"
        # actions/checkout keeps other branches only under origin/.
        if git show-ref --quiet --verify "refs/remotes/origin/$BASE"; then BASE="origin/$BASE"; fi
        PYTHONPATH="$RUNNER_TEMP/intentlang" "$PYTHON" -P -m intentlang_ls diff "--base=$BASE" \
          --output-format github "--summary=$GITHUB_STEP_SUMMARY" -- "${paths[@]}"
