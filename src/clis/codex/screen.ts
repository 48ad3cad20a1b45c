import type { CliProfile } from '../../reading/terminal/profile.ts';

export const screen: CliProfile = {
  name: 'codex',
  signature:
    /OpenAI Codex|(?:Welcome to|Ask|tell) Codex|← for agents|⏎ send|% context left|^ {2}[\w.-]+ \w+ · [~/]|^› \d\. /,
  welcome: /^\s{0,4}>_ OpenAI Codex/,
  input: /^›(?: |$)/,
  placeholder:
    /^(?:Ask Codex to do anything|Explain this codebase|Summarize recent commits|Implement \{feature\}|.{1,30} @filename)$/,
  // What Escape cannot end has only its timer: "• Reconnecting to server… (30s)", once the daemon has died.
  spinner: /^(?:[•◦] )?\S.*\((?:\d+[hms] ?)+(?:[•·] ?[Ee]sc|[•·]? ?e?s?…$)|^[•◦] [^…]*… \((?:\d+[hms] ?)+\)$/,
  cutSpinner: /^[•◦] .*…$/,
  queue: /^• (?:Queued follow-up|Messages to be submitted)/,
  busyHint: /esc to interrupt/i,
  retrying: /^(?:[•◦] )?Reconnecting(?:\W{1,4}\d+\/\d+| to server…)|^stream error.*retrying \d/,
  chrome: /^\s*(?:└ )?Tip: |^\s*\+ Show details$|^ {20,}(?![\d+-]|at )\S/,
  heads: [
    ['interrupted', /^■ (Conversation interrupted.*)/],
    ['error', /^(?:■|ERROR:) (.*)/],
    ['notice', /^⚠ (.*)/],
    ['turn_end', /^[▸─ ] (Worked for <?\d.*)/],
    ['compaction', /^• (Context compacted.*)/],
    ['prompt', /^› (.*)/],
    ['question', /^\? (.*)/],
    ['summary', /^ {4}[▸⌕] ((?:Explored files|Ran \d+ commands).*)/],
    ['call', /^ {4}[▸⌕] (.*)/],
    ['call', /^[•◦] ((?:Edited|Added|Deleted) .* \(\+\d+ -\d+\)|Explor(?:ed|ing)|Updated Plan)$/],
    ['call', /^[•◦] ((?:Waiting for (?:\d+ )?agents?|Finished waiting)$)/],
    // Prose can start with the same verbs, but a command is not a sentence.
    ['call', /^[•◦] ((?:Ran|Running|Called|Calling|Waited for) (?!the |an? |all |it |this |into )(?!.*[a-z][.:]$).*)/],
    ['say', /^[•◦] (.*)/],
  ],
  tools: [
    ['wait', /^(?:Wait(?:ing|ed) for|Finished waiting)/],
    ['plan', /^Updated Plan/],
  ],
  outputMark: /^ {2}└ ?/,
  running: /^(?:[•◦]| {4}[▸⌕]) (?:\d+ tool calls · )?(?:Running|Calling|Exploring|Waiting for)\b/,
  pins: 'prompt',
};
