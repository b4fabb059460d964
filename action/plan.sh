#!/usr/bin/env bash
# Names what is kept between runs: the built program by its source, and the cache and the comment by their job.
set -euo pipefail

if ! hash git 2>/dev/null; then
  echo "::error::careen needs git, which this job lacks. Install it before actions/checkout, which without it leaves no repository."
  exit 1
fi

digest() { git hash-object --stdin; }

cd "$GITHUB_ACTION_PATH"
{
  # A program that was built in one image may not start with another's C library.
  echo "source=$({
    find Cargo.toml Cargo.lock crates -type f -print0 | LC_ALL=C sort -z | xargs -0 cat
    getconf GNU_LIBC_VERSION 2>/dev/null || true
  } | digest)"
  # In a container job, `runner.temp` is the path outside the container.
  echo "folder=$RUNNER_TEMP/careen"
  echo "id=$(printf '%s\n' "${GITHUB_WORKFLOW:-}" "$GITHUB_JOB" "$INPUT_PATH" "$INPUT_NAME" | digest)"
} >>"$GITHUB_OUTPUT"
