#!/usr/bin/env bash
# Puts careen on the PATH of the later steps: from the input `archive`, or from the release of the action's own tag.
# The output `found` is false if there is neither.
set -euo pipefail

fail() {
  echo "::error::$1"
  exit 1
}

sha256() { if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1; }

unpack_input() {
  local archive=$INPUT_ARCHIVE
  if [[ $archive == *://* ]]; then
    [[ -n $INPUT_SHA256 ]] || fail "an archive at a URL needs its checksum in the input sha256"
    archive=$folder.tar.gz
    curl --fail --silent --show-error --location --globoff --retry 3 --output "$archive" --url "$INPUT_ARCHIVE"
  fi
  [[ -z $INPUT_SHA256 || $(sha256 <"$archive") == "$INPUT_SHA256" ]] || fail "the archive has another checksum"
  (cd "$folder" && tar -xzf - --strip-components=1) <"$archive"
}

no_release() {
  echo "$1, so careen is built from source."
  echo found=false >>"$GITHUB_OUTPUT"
  exit 0
}

download_release() {
  local version status=0
  version=$(sed -n 's/^version = "\([^"]*\)".*/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")
  [[ -n $ACTION_REPOSITORY ]] || no_release "The action is a local folder"
  # Whoever pins a commit wants nothing that can be replaced later, as a release's files can.
  [[ $ACTION_REF == "v$version" || -n $INPUT_SHA256 ]] || no_release "The action is not at the tag v$version"
  hash curl 2>/dev/null || hash wget 2>/dev/null || no_release "The job has no curl or wget"
  PATH=$PATH:$folder sh "$GITHUB_ACTION_PATH/packaging/install.sh" --to "$folder" --version "$version" \
    --repository "$GITHUB_SERVER_URL/$ACTION_REPOSITORY" --sha256 "$INPUT_SHA256" || status=$?
  [[ $status != 3 ]] || no_release "The release has no archive for this runner"
  [[ $status == 0 ]] || fail "the release v$version could not be installed"
}

mkdir -p "$RUNNER_TEMP/careen"
folder=$(mktemp -d "$RUNNER_TEMP/careen/unpacked-XXXXXX")
if [[ -n $INPUT_ARCHIVE ]]; then unpack_input; else download_release; fi
"$folder/careen" --version
echo "$folder" >>"$GITHUB_PATH"
echo found=true >>"$GITHUB_OUTPUT"
