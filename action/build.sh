#!/usr/bin/env bash
# Builds careen from the action's checkout, unless the cache had it, and puts it on the PATH of the later steps.
set -euo pipefail

root=$RUNNER_TEMP/careen/built-$SOURCE
# In the workspace, cargo would obey the settings of the repository under review.
cd "$GITHUB_ACTION_PATH"
if [[ ! -x $root/bin/careen ]]; then
  if ! hash cargo 2>/dev/null; then
    echo "::error::careen is built with cargo, which this job lacks: use the action at a release's tag, set the input archive, or install Rust"
    exit 1
  fi
  cargo install --locked --path crates/careen --root "$root"
fi
"$root/bin/careen" --version
echo "$root/bin" >>"$GITHUB_PATH"
