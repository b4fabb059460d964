#!/usr/bin/env bash
# Runs `careen test` and `careen diff`, and writes the report. The job fails later, once the comment is up.
set -euo pipefail

# shellcheck source=action/base.sh
source "$(dirname "${BASH_SOURCE[0]}")/base.sh"
# In a container job another user owns the checkout, and actions/checkout trusts it only for itself.
configure_git safe.directory '*'

export CAREEN_CACHE_DIR=$RUNNER_TEMP/careen/cache
mkdir -p "$CAREEN_CACHE_DIR"
scratch=$(mktemp -d "$RUNNER_TEMP/careen/review-XXXXXX")
flags=("--restrict-egress=$INPUT_RESTRICT_EGRESS")
[[ -z $INPUT_PATH ]] || flags+=("--path=$INPUT_PATH")
[[ -z $INPUT_CONFIG ]] || flags+=("--config=$INPUT_CONFIG")

# Messages quote the repository under review, so the runner must not take them for its commands.
run() {
  local status=0 resume
  careen "$@" "${flags[@]}" 2>"$scratch/messages" || status=$?
  resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  printf '::stop-commands::%s\n%s\n::%s::\n' "$resume" "$(cat "$scratch/messages")" "$resume"
  return "$status"
}

base=
if [[ -n $INPUT_BASE$PULL_REQUEST ]]; then
  base=${INPUT_BASE:-$(base_of_merge_commit)}
  [[ -z $base ]] || base=$(at_hand "$base")
fi

failures=()
if [[ $INPUT_TEST == true ]]; then
  # With a base, only new findings fail, and the change's own careen.toml cannot excuse them.
  test_base=$base
  [[ -n $base || -z $PULL_REQUEST ]] ||
    test_base=$(in_checkout merge-base HEAD "refs/remotes/origin/${GITHUB_BASE_REF:-HEAD}" 2>/dev/null) || true
  # Against itself a checkout has nothing new, and so could not fail.
  if [[ -n $test_base ]] && is_own_base "$test_base"; then test_base=; fi
  run test --output=github ${test_base:+"--base=$test_base"} || failures+=(test)
fi

changed=false noteworthy=false report=
if [[ $INPUT_DIFF == true && -n $INPUT_BASE$PULL_REQUEST ]]; then
  [[ -z $base ]] || flags+=("--base=$base")
  [[ -z $INPUT_DENY ]] || flags+=("--deny=${INPUT_DENY//[[:space:]]/}")
  status=0
  : >"$scratch/diff.md"
  # A comment holds 65,536 characters, and the lines below need some.
  run diff --output=markdown --limit-bytes=64000 --exit-code "--output-file=$scratch/diff.md" || status=$?
  # With a status of 1 there is a report if the change has a failure or a denied hazard, and none if nothing was compared.
  [[ $status == 0 || ! -s $scratch/diff.md ]] || changed=true
  # An edit that reaches no cluster changes nothing, and its author should hear of that.
  [[ ! -s $scratch/diff.md ]] || noteworthy=true
  if [[ $status != 2 && ! -s $scratch/diff.md ]] && is_own_base "$base"; then
    advice="The checkout is the base itself, so no change was compared."
    if [[ -n $PULL_REQUEST ]]; then
      advice+=" Give actions/checkout the pull request, as with \`ref: refs/pull/$PULL_REQUEST/merge\`."
      status=1
      echo "::error::$advice"
    else
      echo "::warning::$advice"
    fi
    echo "$advice" >"$scratch/diff.md"
  fi
  case $status in
    0) [[ -s $scratch/diff.md ]] || echo "No object changes." >"$scratch/diff.md" ;;
    2) ;;
    *) failures+=(diff) ;;
  esac

  report=$scratch/report.md
  {
    echo "<!-- careen $ID -->"
    title=${INPUT_NAME:-}
    title=$(printf %s "${title:0:200}" | tr '[:space:]' ' ' | sed 's/&/\&amp;/g; s/</\&lt;/g; s/>/\&gt;/g')
    printf '<h3>careen%s</h3>\n\n' "${title:+ <code>$title</code>}"
    for command in ${failures[@]+"${failures[@]}"}; do
      printf "❌ \`careen %s\` failed. The job's log says why.\n\n" "$command"
    done
    cat "$scratch/diff.md"
  } >"$report"
  cat "$report" >>"$GITHUB_STEP_SUMMARY"
fi

careen cache gc --max-age=168h
{
  echo "changed=$changed"
  echo "noteworthy=$noteworthy"
  echo "report=$report"
  if ((${#failures[@]})); then echo failed=true; else echo failed=false; fi
} >>"$GITHUB_OUTPUT"
