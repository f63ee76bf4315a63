name: seatrial
description: Find what will fail in a Kubernetes deploy, drain, restart, upgrade or peak
branding:
  icon: anchor
  color: blue

inputs:
  paths:
    description: Files, folders, charts or kustomizations, one to a line
    default: .
  fail-on:
    description: The lowest severity that fails the step (error, warning, advice or never); by default as in seatrial.yaml, or else error
  baseline:
    description: A file of known findings, which do not fail the step
  new-only:
    description: On a pull request, report only what it makes new or worse (true or false)
    default: 'true'
  args:
    description: More arguments for `seatrial check`, one to a line, such as --target-version=1.34

outputs:
  exit-code:
    description: 0 passed, 1 findings at or above fail-on, 2 bad usage or input
    value: ${{ steps.check.outputs.exit-code }}
  sarif:
    description: The path of the SARIF report; empty if the check could not start
    value: ${{ steps.check.outputs.sarif }}
  markdown:
    description: The path of the Markdown report; empty if the check could not start
    value: ${{ steps.check.outputs.markdown }}

runs:
  using: composite
  steps:
    - id: build
      name: Build seatrial
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        if [ ! -f dist/cli/bin.js ] || [ ! -d node_modules ]; then
          npm ci --include=dev --ignore-scripts --no-audit --no-fund
          npm run build
        fi

    - id: check
      name: Check
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_NEW_ONLY: ${{ inputs.new-only }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        reports=$(mktemp -d "$RUNNER_TEMP/seatrial.XXXXXX")
        args=(
          "--output=sarif=$reports/seatrial.sarif"
          "--output=markdown=$reports/seatrial.md"
          "--output=github=$reports/annotations"
        )
        if [ -n "$INPUT_FAIL_ON" ]; then args+=("--fail-on=$INPUT_FAIL_ON"); fi
        if [ -n "$INPUT_BASELINE" ]; then args+=("--baseline=$INPUT_BASELINE"); fi

        # Prints the commit that the pull request is to be compared with, and fetches it if need be.
        base_commit() {
          local base head parents depth=()
          read -r base head < <(node -p 'const { base, head } = JSON.parse(fs.readFileSync(process.env.GITHUB_EVENT_PATH)).pull_request; `${base.sha} ${head.sha}`')
          [[ $base =~ ^[0-9a-f]{40,64}$ ]] || return
          # The usual checkout is a merge, whose first parent may be newer than the base in the event.
          parents=($(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p'))
          if [ "${parents[1]}" = "$head" ]; then base=${parents[0]}; fi
          if [ "$(git rev-parse --is-shallow-repository)" = true ]; then depth=(--depth=1); fi
          git cat-file -e "$base^{tree}" || git fetch --quiet --no-tags "${depth[@]}" origin "$base" || return
          git merge-base HEAD "$base" || echo "$base"
        }
        needs_whole='--(against|cluster|adoption|history|update-baseline)'
        if [ "$GITHUB_EVENT_NAME" = pull_request ] && [ "$INPUT_NEW_ONLY" != false ] && ! [[ $INPUT_ARGS =~ $needs_whole ]]; then
          if base=$(base_commit 2>/dev/null); then
            args+=("--against=$base" --new-only)
          else
            echo '::warning title=seatrial::The base of the pull request could not be fetched, so everything is reported. Check out with fetch-depth: 2.'
          fi
        fi
        while read -r line; do
          if [ -n "$line" ]; then args+=("$line"); fi
        done <<<"$INPUT_ARGS"$'\n--\n'"$INPUT_PATHS"

        # The log quotes the repository's files, and the runner must not take those for commands.
        token=$(node -p 'crypto.randomUUID()')
        code=0
        echo "::stop-commands::$token"
        node "$GITHUB_ACTION_PATH/dist/cli/bin.js" check "${args[@]}" 2>&1 || code=$?
        echo "::$token::"

        echo "exit-code=$code" >>"$GITHUB_OUTPUT"
        if [ -f "$reports/annotations" ]; then
          cat "$reports/annotations"
          cat "$reports/seatrial.md" >>"$GITHUB_STEP_SUMMARY"
          echo "sarif=$reports/seatrial.sarif" >>"$GITHUB_OUTPUT"
          echo "markdown=$reports/seatrial.md" >>"$GITHUB_OUTPUT"
        elif [ "$code" != 0 ]; then
          echo '::error title=seatrial::The check could not start. The log of this step says why.'
        fi
        exit "$code"
