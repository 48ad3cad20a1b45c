# The hooks that wait, read in by post-hook.sh. They wait only where the CLI keeps STATUS_FILE, which a headless run
# is not given. WAIT is one of:
#   dialog    for a person's answer, if a host allows answers
#   answer    the same, wherever the hook goes
#   reminder  for a reminder, which wakes the agent
# A plugin gives `plugin` as STATUS_FILE, and is printed the reply as it came.

wait_for=$3
status_file=$4
hook_id=$$.$now.$(od -An -N8 -tx1 /dev/urandom | tr -d ' ')

status_is() {
  state=
  read -r state <"$status_file"
  case $state in *"\"status\":\"$1\""*) ;; *) return 1 ;; esac
}

# Asks until the wait has an end, or `$1` fails. A tracker that restarts drops the request, and is asked again.
hold() {
  gap=2
  while :; do
    post --connect-timeout 5 --keepalive-time 20 -H "X-Hook-Id: $hook_id" -H "X-Hook-Wait: $wait_for" \
      -H 'Prefer: return=minimal'
    case "$status $body" in '200 ' | 000* | 429* | 5*) ;; *) return ;; esac
    body=
    sleep $gap
    [ $gap -lt 30 ] && gap=$((gap * 2))
    $1 || return
  done
}

is_at_dialog() { status_is waiting; }
is_at_rest() { kill -0 "$owner" && ! status_is busy; }

# A CLI that is killed leaves this hook behind, where it would swallow a reminder. A newer wait takes its place.
leave_with_owner() {
  while kill -0 "$owner"; do sleep 5; done
  post --max-time 1 -H 'X-Hook-Wait: reminder' -H 'Prefer: return=minimal'
}

# An approval at the terminal fires no hook, and leaves this one running. The status is written just after it starts.
report_when_closed() {
  tries=0
  until is_at_dialog || [ $((tries += 1)) -gt 50 ]; do sleep 0.2; done
  # The file is empty for a moment while it is rewritten.
  while is_at_dialog || { [ -z "$state" ] && [ -e "$status_file" ]; }; do
    kill -0 "$owner" || break
    sleep 0.25
  done
  post --max-time 10 -H "X-Hook-Id: $hook_id" -H 'X-Hook-Wait: closed'
}

# A plugin starts this as a process group, and ends the group when the wait is over. One that is killed cannot.
if [ "$status_file" = plugin ]; then
  trap '[ "$wait_for" = reminder ] || post --max-time 2 -H "X-Hook-Id: $hook_id" -H "X-Hook-Wait: closed"; exit' TERM
  { while kill -0 $PPID; do sleep 5; done; kill -TERM -$$; } </dev/null >/dev/null 4>&- &
  hold true
  kill $!
  printf %s "$body"
  exit 0
fi

owner=${status_file##*/}
owner=${owner%.json}
# A subagent's dialog may stay hidden until its hook has ended.
case $payload in *'"agent_id":'*) status_file= ;; esac

if [ -r "$status_file" ] && [ "$wait_for" = reminder ]; then
  leave_with_owner </dev/null >/dev/null 4>&- &
  watcher=$!
  hold is_at_rest
  kill $watcher
  case $body in 'reminder: '*)
    printf '%s\n' "${body#reminder: }" >&4
    exit 2
    ;;
  esac
elif [ -r "$status_file" ]; then
  report_when_closed </dev/null >/dev/null 4>&- &
  watcher=$!
  hold is_at_dialog
  case $body in
    '{"hookSpecificOutput":'*)
      kill $watcher
      printf '%s\n' "$body"
      ;;
    *) echo '{}' ;;
  esac
  exit 0
fi
