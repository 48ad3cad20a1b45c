import type { CliProfile } from '../../reading/terminal/profile.ts';

const COUNTED = String.raw`(?:[Rr]ead|[Rr]an|[Ss]earched for|[Ll]isted|[Ff]etched|[Ee]dited|[Ww]rote|[Cc]alled|Did not run) \d+ [a-z ]{3,24}?`;
const THOUGHT = String.raw`Thought for [\dhms ]{2,12}`;

export const screen: CliProfile = {
  name: 'claude',
  signature:
    /shift\+tab to cycle|[⏵⏸] |^ {2}\? for shortcuts|Claude Code v\d|^ {2}⎿|^[●⏺] [A-Z]|^[✻✽✶✢] \S+(?:…| for \d)/,
  welcome: /^[^a-z⎿●⏺❯>]{0,40}(?:Welcome to Claude Code|Claude Code v\d)/,
  input: /^[❯>!](?: |$)/,
  ruled: true,
  placeholder: /^(?:Try ".*"|Once fixed, send a message|Send a message to try again|Press up to edit queued messages)$/,
  spinner: /^[·✢✳✶✻✽*∗] (?!\S+ for \d+[hms]).*(?:…|\.\.\.| · |\(esc)/,
  busyHint: /esc to interrupt/,
  insertMode: '-- INSERT --',
  retrying: /retrying(?: in \d|…).*attempt \d/i,
  chrome:
    /^ {20,}(?![\d+-]|at )\S|^\s*(?:⎿ +)?Tip: |^[●⏺]? +(?:Thought|Thinking) for [\dhms ]+…?(?: \(ctrl.*)?$|^⚠|How is Claude doing|^ +1: Bad/,
  heads: [
    ['interrupted', /^(?:∷| {2}⎿) +((?:Interrupted\b|(?:User r|R)ejected Claude's plan).*)/],
    ['compaction', /^(?:[✻∷]| {2}⎿) +((?:Conversation c|C)ompacted\b.*)/],
    ['error', /^(?:∷ |[●⏺] (?=API Error\b|Please run \/login|Prompt is too long$|Autocompact is thrashing))(.*)/],
    ['turn_end', /^[✻✽✶✢✳*] (\S+ for \d+(?:[hms]| background ).*)/],
    ['prompt', /^[❯>] (.*)/],
    [
      'summary',
      new RegExp(`^[●⏺ ] ((?:${THOUGHT}, )?${COUNTED}(?:, ${COUNTED}){0,6}(?: · \\d+ failed)?)(?: \\(ctrl.*)?$`),
    ],
    ['call', /^[●⏺] ((?:[A-Z]\w+(?: [A-Z]\w+)?|.{1,80} \(MCP\))\(.*)/],
    ['call', /^ {2}((?:Bash|Read|Update|Edit|Write|Search|Fetch|Task|Agent)\(.*)/],
    ['say', /^[●⏺] (.*)/],
    ['notice', /^ {2}⎿ +(.*)/],
  ],
  tools: [['delegate', /^(?:Task|Agent)\(/]],
  background: [
    ['agent', /\d+ (?:background|local) agents?\b|\d+ agents? still running|◯ \S.{0,200} tokens/],
    ['shell', /· \d+ (?:shells?|monitors?|background tasks?)\b/],
  ],
  outputMark: /^ {2}⎿ +/,
  running:
    /^\s*(?:⎿ +)?(?:Running|Waiting)…|\(ctrl\+b .{0,20}to run in background\)|\((?:\d+[hms] ?)+(?: · [\w ]{1,30})?\)$/,
  reservedTokens: 20_000,
};
