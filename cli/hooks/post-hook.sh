#!/bin/sh
# Sends an agent CLI's hook event to Progress Tracker, and prints the answer for the CLI.
# Written by `progress-tracker hooks`. Usage: post-hook.sh URL KEY [WAIT STATUS_FILE], where KEY names the token's file.
# Whatever goes wrong, it prints {} and succeeds, so that the agent is never disturbed. wait-hook.sh explains WAIT.

TIMEOUT_SECONDS=2
SLOW_TENTHS=5
PAUSE_SECONDS=60

exec 4>&2 2>/dev/null
url=$1
folder=${0%/*}
files=$folder/$2
now=$(date +%s)
payload=$(cat)
newline='
'

token=$TRACKER_PUSH_TOKEN
[ -z "$token" ] && [ -r "$files.token" ] && read -r token <"$files.token"
token=${token:-$TRACKER_TOKEN}
agent=${TRACKER_AGENT:-${AGENT_NAME:-$RELAY_AGENT_NAME}}
# Codex's daemon runs every session's hooks with the variables of the one that started it, so that name is not ours.
case $agent,$url in ?*,*/hooks/codex*)
  case $(ps -ww -o args= -p "$PPID,$(($(ps -o ppid= -p $PPID) + 0))") in *codex\ app-server*--managed-daemon*) agent= ;; esac
esac

# The headers go through a pipe, which keeps the token out of the process list.
request() {
  printf %s "$payload" | curl -q -s --globoff -w '\n%{http_code} %{time_total}' -H @/dev/fd/3 --data-binary @- "$@" 3<<HEADERS
Authorization: Bearer ${token%%"$newline"*}
X-Agent-Name: ${agent%%"$newline"*}
Content-Type: application/json
Expect:
HEADERS
}

# Sets `body`, `status` (000 for no answer) and `seconds`, and succeeds unless a host says that the hook is not for it.
try() {
  reply=$(request "$@")
  case $? in 0) ;; 7) reply="${newline}421 0" ;; *) reply="${newline}000 0" ;; esac
  body=${reply%"$newline"*}
  body=${body#"${body%%[! ]*}"}
  outcome=${reply##*"$newline"}
  status=${outcome% *}
  seconds=${outcome#* }
  [ "$status" != 421 ]
}

# A host on this machine that is this relay takes the event, and passes it on with others.
post() {
  for socket in "$folder"/hosts/*.sock; do
    [ -S "$socket" ] || continue
    try "$@" --noproxy '*' --unix-socket "$socket" -H "X-Tracker: ${url%/api/relays/*}" \
      "http://host/api/relays/${url##*/api/relays/}" && return
  done
  case $url in http://127.0.0.1[:/]* | http://localhost[:/]*) set -- "$@" --noproxy '*' ;; esac
  try "$@" "$url" || status=000
}

was_slow() {
  case $seconds in 0[.,][0-$((SLOW_TENTHS - 1))]* | 0) return 1 ;; esac
}

# Whether this file was stamped in the last minute. Sets `note` to what follows the stamp.
is_recent() {
  stamp= note=
  [ -r "$1" ] && read -r stamp note <"$1"
  case $stamp in '' | *[!0-9]*) return 1 ;; esac
  [ "$now" -ge "$stamp" ] && [ "$now" -lt $((stamp + PAUSE_SECONDS)) ]
}

if [ -n "$3" ]; then
  [ -r "$folder/wait-hook.sh" ] && . "$folder/wait-hook.sh"
  [ "$3" = reminder ] && exit 0
fi

# After a failure, and while answers are slow, the agent does not wait, unless the tracker has a message for it.
# The event still goes, since a lost end of turn looks like a hang.
# A 429 is quick and may be about another agent, which shares this file.
if ! is_recent "$files.waiting" && is_recent "$files.failed" && [ "$note" != 429 ]; then
  echo '{}'
  exec </dev/null >/dev/null 4>&-
  {
    post --max-time $TIMEOUT_SECONDS -H 'Prefer: return=minimal' -H 'X-Hook-Wait: if-needed'
    [ "$status" = 200 ] && was_slow && echo "$now slow" >"$files.failed"
    [ "$status $body" = '200 {"waiting":true}' ] && echo "$now" >"$files.waiting"
  } &
  exit 0
fi

post --max-time $TIMEOUT_SECONDS

# A refusal of this one event (400, 413) says nothing about the next. One slow answer may be a cold start.
case $status in
  200 | 400 | 413)
    if ! was_slow; then
      [ -e "$files.slow" ] && rm -f "$files.slow"
    elif [ -e "$files.slow" ]; then
      echo "$now slow" >"$files.failed"
    else
      echo "$now" >"$files.slow"
    fi
    ;;
  *)
    echo "$now $status" >"$files.failed"
    rm -f "$files.waiting"
    ;;
esac

case "$status $body" in
  '200 {"hookSpecificOutput":'* | '200 {"decision":"block"'*)
    rm -f "$files.waiting"
    printf '%s\n' "$body"
    ;;
  *) echo '{}' ;;
esac
exit 0
