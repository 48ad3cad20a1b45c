#!/bin/sh
# Sends an agent CLI's hook event to Progress Tracker, and prints the answer for the CLI.
# Written by `progress-tracker hooks`. Usage: post-hook.sh URL KEY, where KEY names the token's file.
# Whatever goes wrong, it prints {} and succeeds, so that the agent is never disturbed.

TIMEOUT_SECONDS=2
SLOW_SECONDS=1
PAUSE_SECONDS=60

exec 2>/dev/null
url=$1
files=${0%/*}/$2
now=$(date +%s)
newline='
'

token=$TRACKER_PUSH_TOKEN
[ -z "$token" ] && [ -r "$files.token" ] && read -r token <"$files.token"
token=${token:-$TRACKER_TOKEN}
agent=${TRACKER_AGENT:-${AGENT_NAME:-$RELAY_AGENT_NAME}}

# The headers go through a pipe, which keeps the token out of the process list.
post() {
  case $url in http://127.0.0.1[:/]* | http://localhost[:/]*) set -- "$@" --noproxy '*' ;; esac
  curl -q -s "$@" --globoff --max-time $TIMEOUT_SECONDS -H @/dev/fd/3 --data-binary @- "$url" 3<<HEADERS
Authorization: Bearer ${token%%"$newline"*}
X-Agent-Name: ${agent%%"$newline"*}
Content-Type: application/json
Expect:
HEADERS
}

# For a while after a failure the agent does not wait. The event still goes, since a lost end of turn looks like a hang.
# A 429 is quick and may be about another agent, which shares this file.
failed_at= failed_with=
[ -r "$files.failed" ] && read -r failed_at failed_with <"$files.failed"
case $failed_at in '' | *[!0-9]*) failed_at=0 ;; esac
if [ "$failed_with" != 429 ] && [ "$now" -ge "$failed_at" ] && [ "$now" -lt $((failed_at + PAUSE_SECONDS)) ]; then
  payload=$(cat)
  echo '{}'
  exec </dev/null >/dev/null
  printf %s "$payload" | post -H 'Prefer: return=minimal' &
  exit 0
fi

reply=$(post -w '\n%{http_code} %{time_total}') || reply="${newline}000 0"
cat >/dev/null
outcome=${reply##*"$newline"}
status=${outcome% *}
seconds=${outcome#* }

# A refusal of this one event (400, 413) says nothing about the next. One slow answer may be a cold start.
case $status in
  200 | 400 | 413)
    if [ "${seconds%%[.,]*}" -lt $SLOW_SECONDS ]; then
      [ -e "$files.slow" ] && rm -f "$files.slow"
    elif [ -e "$files.slow" ]; then
      echo "$now slow" >"$files.failed"
    else
      echo "$now" >"$files.slow"
    fi
    ;;
  *) echo "$now $status" >"$files.failed" ;;
esac

case "$status $reply" in
  '200 {"hookSpecificOutput":'* | '200 {"decision":"block"'*) printf '%s\n' "${reply%"$newline"*}" ;;
  *) echo '{}' ;;
esac
exit 0
