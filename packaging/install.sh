#!/bin/sh
# Downloads the release of careen for this machine, checks its checksum, and installs the program.
# It exits 3 if the release has no archive for this machine, and 1 for any other failure.
set -eu

# `cargo xtask installers` fills in these two for the copy that is published with a release.
repository=''
version=''
folder=${HOME:-}/.local/bin
expected=''

usage() {
  echo "usage: install.sh [--to FOLDER] [--version VERSION] [--repository URL] [--sha256 CHECKSUM]"
}

fail() {
  echo "error: $1" >&2
  exit "${2:-1}"
}

has() { command -v "$1" >/dev/null; }

# Linux has one archive for every C library, since the program is static.
platform() {
  case $(uname -s)/$(uname -m) in
    Linux/x86_64) echo x86_64-unknown-linux-gnu ;;
    Linux/aarch64 | Linux/arm64) echo aarch64-unknown-linux-gnu ;;
    Darwin/x86_64) echo x86_64-apple-darwin ;;
    Darwin/arm64) echo aarch64-apple-darwin ;;
    MINGW*/x86_64 | MSYS*/x86_64 | CYGWIN*/x86_64) echo x86_64-pc-windows-msvc ;;
    *) fail "there is no archive for $(uname -s) on $(uname -m); install from source" 3 ;;
  esac
}

# Saves the address $1 as the file $2.
download() {
  if has curl; then
    curl --fail --silent --show-error --location --globoff --retry 3 --output "$2" --url "$1" 2>"$scratch/log" && return
  elif has wget; then
    wget -O "$2" "$1" 2>"$scratch/log" && return
  else
    fail "downloading needs curl or wget"
  fi
  if grep -Eq '(error:|ERROR|HTTP/[0-9.]+) 404' "$scratch/log"; then fail "there is no $1" 3; fi
  fail "cannot download $1: $(tail -n 1 "$scratch/log")"
}

sha256() { if has sha256sum; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1; }

main() {
  while [ $# -gt 0 ]; do
    case $1/${2+value} in
      --to/value) folder=$2 ;;
      --version/value) version=${2#v} ;;
      --repository/value) repository=${2%/} ;;
      --sha256/value) expected=$2 ;;
      -h/* | --help/*) usage && return ;;
      *) fail "$1 is no flag, or lacks its value; $(usage)" ;;
    esac
    shift 2
  done
  if [ -z "$repository" ] || [ -z "$version" ]; then fail "this copy needs --repository and --version"; fi

  name=careen-$version-$(platform)
  url=$repository/releases/download/v$version/$name.tar.gz
  program=careen
  case $name in *-windows-*) program=careen.exe ;; esac
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  trap 'exit 1' HUP INT TERM

  download "$url" "$scratch/archive"
  if [ -z "$expected" ]; then
    (download "$url.sha256" "$scratch/checksum") || fail "the archive cannot be checked"
    expected=$(cut -d ' ' -f 1 <"$scratch/checksum")
  fi
  [ "$(sha256 <"$scratch/archive")" = "$expected" ] || fail "$url has another checksum than expected"
  (cd "$scratch" && tar -xzf archive "$name/$program")

  # The last step is a rename, so a careen that is running goes on, and a full disk leaves the old one whole.
  mkdir -p "$folder"
  cp "$scratch/$name/$program" "$folder/.$program.new"
  mv -f "$folder/.$program.new" "$folder/$program"
  echo "Installed careen $version in $folder."
  case :$PATH: in *:"$folder":*) ;; *) echo "That folder is not on your PATH." ;; esac
}

# A script that was cut short on its way through a pipe does nothing.
main "$@"
