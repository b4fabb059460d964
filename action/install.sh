#!/usr/bin/env bash
# Puts careen on the PATH of the later steps: from an archive, or else built from this checkout.
set -euo pipefail

fail() {
  echo "::error::$1"
  exit 1
}

sha256() { if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1; }

mkdir -p "$RUNNER_TEMP/careen"
if [[ -z $INPUT_ARCHIVE ]]; then
  root=$RUNNER_TEMP/careen/built-$SOURCE
  folder=$root/bin
  # In the workspace, cargo would obey the settings of the repository under review.
  cd "$GITHUB_ACTION_PATH"
  if [[ ! -x $folder/careen ]]; then
    hash cargo 2>/dev/null || fail "careen is built with cargo, which this job lacks: install Rust, or set the input archive"
    cargo install --locked --path crates/careen --root "$root"
  fi
else
  folder=$(mktemp -d "$RUNNER_TEMP/careen/unpacked-XXXXXX")
  archive=$INPUT_ARCHIVE
  if [[ $archive == *://* ]]; then
    [[ -n $INPUT_SHA256 ]] || fail "an archive at a URL needs its checksum in the input sha256"
    archive=$folder.tar.gz
    curl --fail --silent --show-error --location --globoff --retry 3 --output "$archive" --url "$INPUT_ARCHIVE"
  fi
  [[ -z $INPUT_SHA256 || $(sha256 <"$archive") == "$INPUT_SHA256" ]] || fail "the archive has another checksum"
  (cd "$folder" && tar -xzf - --strip-components=1) <"$archive"
fi
"$folder/careen" --version
echo "$folder" >>"$GITHUB_PATH"
