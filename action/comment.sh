#!/usr/bin/env bash
# Keeps one comment on the pull request, which it knows by the report's first line.
set -euo pipefail
[[ $INPUT_COMMENT == true && -n $PULL_REQUEST && -n $REPORT ]] || exit 0

if ! hash curl jq 2>/dev/null; then
  echo "::warning::The comment was not written, so the diff is only in the job's summary. It needs curl and jq, which this job lacks."
  exit 0
fi

# The token goes through standard input, where other processes cannot list it.
api() {
  curl --fail --silent --show-error --header @- --header 'Accept: application/vnd.github+json' \
    --request "$1" --url "$GITHUB_API_URL/$2" "${@:3}" <<<"Authorization: Bearer $INPUT_TOKEN"
}

# Anyone can copy the first line, so the author counts too. A workflow's own token has no user, and writes as a bot.
find_comment() {
  local login page listed=100 comments id
  login=$(api GET user 2>/dev/null | jq -r .login) || login=
  for ((page = 1; listed == 100; page++)); do
    comments=$(api GET "$issues/$PULL_REQUEST/comments?per_page=100&page=$page") || return
    listed=$(jq length <<<"$comments")
    id=$(jq --arg login "$login" --arg mark "$(head -n 1 "$REPORT")" '
      first(.[] | select(if $login == "" then .user.type == "Bot" else .user.login == $login end)
                | select(.body | startswith($mark)) | .id)' <<<"$comments") || return
    [[ -z $id ]] || break
  done
  echo "$id"
}

write_comment() {
  local id body=(--header 'Content-Type: application/json' --data-binary "@$REPORT.json" --output /dev/null)
  jq --raw-input --slurp '{body: .}' <"$REPORT" >"$REPORT.json" && id=$(find_comment) || return
  if [[ -n $id ]]; then
    api PATCH "$issues/comments/$id" "${body[@]}"
  elif [[ $NOTEWORTHY == true || $FAILED == true ]]; then
    api POST "$issues/$PULL_REQUEST/comments" "${body[@]}"
  fi
}

issues=repos/$GITHUB_REPOSITORY/issues
write_comment ||
  echo "::warning::The comment was not written, so the diff is only in the job's summary. It needs 'pull-requests: write', which a fork's token lacks."
