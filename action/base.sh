#!/usr/bin/env bash
# Functions for review.sh that find the base of a diff, and fetch it if the checkout lacks it.

# careen must not inherit the token.
token=${INPUT_TOKEN:-}
unset INPUT_TOKEN

# The checkout need not be the workspace. git is not left to look for it: a folder of the pull
# request could pass for a bare repository, with settings of its own.
checkout=$(CDPATH='' cd -- "${INPUT_PATH:-.}" 2>/dev/null && pwd -P) || checkout=$PWD
while [[ $checkout == /?* && ! -e $checkout/.git ]]; do checkout=$(dirname "$checkout"); done

in_checkout() { git -C "$checkout" "$@"; }
commit_of() { in_checkout rev-parse --quiet --verify --end-of-options "$1^{commit}" 2>/dev/null; }
find_commit() { commit_of "$1" || commit_of "origin/$1"; }

# Adds a setting for each git that this shell starts. Unlike `-c`, it shows in no list of processes.
configure_git() {
  local count=${GIT_CONFIG_COUNT:-0}
  export "GIT_CONFIG_KEY_$count=$1" "GIT_CONFIG_VALUE_$count=$2" GIT_CONFIG_COUNT=$((count + 1))
}

# The first parent of GitHub's merge commit is the exact base, and even a shallow clone knows its id.
base_of_merge_commit() {
  local first second
  read -r first second < <(in_checkout cat-file commit HEAD 2>/dev/null | awk '/^$/ { exit } $1 == "parent" { printf "%s ", $2 } END { print "" }')
  if [[ $GITHUB_REF == refs/pull/*/merge && $(commit_of HEAD) == "$GITHUB_SHA" ]] ||
    [[ -n $second && $second == "${PULL_REQUEST_HEAD:-}" ]]; then
    echo "$first"
  fi
}

# With the checkout's own login, or else with the token, which goes only to the workflow's server.
fetch() {
  local server=${GITHUB_SERVER_URL:-$(in_checkout remote get-url origin 2>/dev/null)} options=(--quiet --no-tags)
  [[ $(in_checkout rev-parse --is-shallow-repository 2>/dev/null) != true ]] || options+=(--depth=1)
  (
    export GIT_TERMINAL_PROMPT=0 GIT_ASKPASS=''
    in_checkout fetch "${options[@]}" -- origin "$1" 2>/dev/null && exit
    [[ -n $token ]] || exit
    configure_git "http.$server/.extraHeader" ""
    configure_git "http.$server/.extraHeader" "Authorization: Basic $(printf 'x-access-token:%s' "$token" | base64 | tr -d '\n')"
    in_checkout fetch "${options[@]}" -- origin "$1" 2>/dev/null
  )
}

# Prints a name by which the checkout now has the revision. What cannot be fetched is left for careen to report.
at_hand() {
  local name=${1#origin/}
  if find_commit "$1" >/dev/null || [[ $name == [-+]* ]] || ! git check-ref-format --allow-onelevel "$name"; then
    printf '%s\n' "$1"
  elif [[ ! $name =~ ^[0-9a-f]{40,64}$ ]] && fetch "+refs/heads/${name#refs/heads/}:refs/remotes/origin/${name#refs/heads/}"; then
    printf '%s\n' "origin/${name#refs/heads/}"
  elif fetch "$name"; then
    commit_of FETCH_HEAD
  else
    printf '%s\n' "$1"
  fi
}

# Whether the checkout is the base itself, with nothing of the change in it. `$1` is empty for the default base.
is_own_base() {
  local head
  head=$(commit_of HEAD) && in_checkout diff --quiet HEAD -- || return
  if [[ -n $1 ]]; then
    [[ $(find_commit "$1") == "$head" ]]
  else
    [[ $GITHUB_REF == refs/heads/* && $head == "$GITHUB_SHA" ]] ||
      in_checkout merge-base --is-ancestor HEAD "refs/remotes/origin/${GITHUB_BASE_REF:-HEAD}" 2>/dev/null
  fi
}
