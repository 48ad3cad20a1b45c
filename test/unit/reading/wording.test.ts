import { describe, expect, it } from 'vitest';
import { readClosing } from '../../../src/reading/last-words.ts';
import { parseResetTime } from '../../../src/reading/reset-time.ts';
import { claude, prompt, START, watch } from '../../support/watch.ts';

/** Lines that users of other versions have quoted in public reports. */
const BANNERS = [
  ["You've hit your session limit · resets 12:10am (Europe/Dublin)", 'rate_limited'],
  ['Usage limit reached · continuing automatically at 7pm · esc or type to cancel', 'rate_limited'],
  ['Weekly limit reached · resets Jan 2 at 9am', 'rate_limited'],
  ["You've hit your monthly spend limit.", 'quota'],
  [
    'Autocompact is thrashing: the context refilled to the limit within 3 turns of the previous compact, 3 times in a row.',
    'context_full',
  ],
  ['Prompt is too long', 'context_full'],
  ['API Error: 529 Overloaded.', 'api_errors'],
  [
    'API Error (529 {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}) · Retrying in 4 seconds… (attempt 4/10)',
    'api_errors',
  ],
  ['API Error: 401 {"type":"error"} OAuth token has expired. · Please run /login', 'auth'],
];

describe('wording from other versions', () => {
  it.each(BANNERS)('reads "%s" as %s from the CLI, and as nothing in a file', (banner, condition) => {
    const task = prompt('Fix the parser');
    expect(watch().see(claude([[...task, `  ⎿  ${banner}`]])).condition).toBe(condition);
    expect(watch().see({ logTail: ['started', banner, '✻ Cooked for 0s'] }).condition).toBe(condition);
    const quoted = claude([task, ['● Bash(cat notes.txt)', `  ⎿  ${banner}`]], { spinner: '✻ Baking… (3s)' });
    expect(watch().see(quoted).condition).toBe('working');
  });

  it.each([
    ["■ Codex ran out of room in the model's context window.", 'context_full'],
    ["ERROR: You've hit your usage limit. Upgrade, or try again at Apr 16th, 2027 12:04 AM.", 'rate_limited'],
    ['Reconnecting... 1/5', 'working'],
    ['stream disconnected before completion', 'api_errors'],
    ['✶ Generating… (esc to interrupt · 8m 22s · ↓ 0 tokens)', 'hung'],
    ['✶ Seasoning… (10m 9s · ↑ 198 tokens)', 'hung'],
    ['✶ Seasoning… (10m 9s · ↑ 19.8k tokens)', 'working'],
  ])('reads "%s" in a log as %s', (line, condition) => {
    expect(watch().see({ logTail: [line] }).condition).toBe(condition);
  });

  it.each([
    [['What do you want to do?', '❯ 1. Upgrade your plan', '  2. Stop and wait for limit to reset'], 'rate_limited'],
    [['Quick safety check: Is this a project you created or one you trust?'], 'permission_prompt'],
    [['❯ No, exit', '  Yes, I trust this folder'], 'permission_prompt'],
    [['Do you want to proceed?', '❯ 1. Yes'], 'permission_prompt'],
    [['Allow once   Allow always   Reject'], 'permission_prompt'],
    [['A potential loop was detected.', '1. Keep loop detection enabled (esc)'], 'permission_prompt'],
  ])('never types into %j', (lines, condition) => {
    for (const seen of [{ logTail: lines }, { screen: { cols: 80, lines } }]) {
      expect(watch().see(seen)).toMatchObject({ condition, safeToType: false });
    }
  });

  it('does not take a Codex whose daemon has died for one that has finished', () => {
    const showing = (row) => {
      const box = [
        '─'.repeat(80),
        '› Ask Codex to do anything',
        '─'.repeat(80),
        '  GPT-6 default · ~/shop',
        '  ^c quit',
      ];
      return { cli: 'codex', screen: { cols: 80, lines: ['› Fix the parser', '', row, '', ...box] } };
    };
    const agent = watch();
    agent.see(showing('• Reconnecting to server… (1s)'));
    expect(agent.see(showing('◦ Reconnecting to server… (30m 01s)'), 30 * 60_000)).toMatchObject({
      condition: 'api_errors',
      recommendation: 'escalate',
    });
    expect(watch().see(showing('• Fixed it, and the tests pass (12s)')).condition).toBe('done');
  });

  it("reads an older Claude Code's boxed prompt", () => {
    const box = (text) => [
      `╭${'─'.repeat(40)}╮`,
      `│ > ${text.padEnd(37)}│`,
      `╰${'─'.repeat(40)}╯`,
      '  ? for shortcuts',
    ];
    const read = (text) =>
      watch().see({ screen: { cols: 80, lines: ['> Fix the parser', '', '⏺ Fixed it.', '', ...box(text)] } });
    expect(read('')).toMatchObject({ condition: 'done', safeToType: true });
    expect(read('and also')).toMatchObject({ condition: 'unsent_input', safeToType: false });
  });
});

describe('reset times, at 05:30 UTC on Friday 25 December 2026', () => {
  it.each([
    ['resets 7:50am (UTC)', '2026-12-25T07:50Z'],
    ['resets 8:20pm (Europe/Istanbul)', '2026-12-25T17:20Z'],
    ['resets 12:10am (America/Los_Angeles)', '2026-12-25T08:10Z'],
    ['resets 3am (Asia/Kolkata)', '2026-12-25T21:30Z'],
    ['resets at 14:00 CET', '2026-12-25T13:00Z'],
    ['resets 9am (UTC+2)', '2026-12-25T07:00Z'],
    ['session limit · resets 2am (UTC)', '2026-12-26T02:00Z'],
    ['resets Mon 9am', '2026-12-28T09:00Z'],
    ['resets Jan 2 at 9am (Europe/Dublin)', '2027-01-02T09:00Z'],
    ['resets Jul 2, 2027 at 9am (Europe/Dublin)', '2027-07-02T08:00Z'],
    ['try again at Apr 16th, 2027 12:04 AM.', '2027-04-16T00:04Z'],
    ['Please try again later. [retrying in 2h 29m attempt #1]', '2026-12-25T07:59Z'],
    ['Your quota will reset after 2h30m0s.', '2026-12-25T08:00Z'],
    ['try again in 3 days 1 hour', '2026-12-28T06:30Z'],
  ])('%s', (text, instant) => {
    expect(parseResetTime(text, START)).toBe(Date.parse(instant));
  });

  it('takes an old session limit to have lifted already', () => {
    expect(parseResetTime('session limit · resets 2am (UTC)', START, true)).toBe(Date.parse('2026-12-25T02:00Z'));
  });

  it.each(['resets soon', 'try again at 25:61', 'limit reached'])('finds none in "%s"', (text) => {
    expect(parseResetTime(text, START)).toBeUndefined();
  });
});

describe('closing words', () => {
  it.each([
    ['All three tests pass. Let me know if you want anything else.', 'done'],
    ['I fixed the bug and the tests pass. Would you like me to commit?', 'done'],
    ['The timeout is set in config.json, to five seconds.', 'unclear'],
    ['**DONE:** merged', 'done'],
    ['Should I use Postgres or SQLite?', 'asking'],
    ['The schema is fixed. Which database should I use?\n\n1. Postgres\n2. SQLite', 'asking'],
    ["I can't continue without the staging password.", 'asking'],
    ['I will wait for your choice.', 'asking'],
    ["The build is running. I'll report back when it finishes.", 'paused'],
    ['Waiting for Backend to publish the schema.', 'paused'],
    ["The lexer is done. Next I'll write the parser.", 'unfinished'],
    ['Two tests pass, but one is still failing.', 'unfinished'],
    ['The first file is done. Two more remain.', 'unfinished'],
    ['All fixed, and no failures remain.', 'done'],
    ['Now the tests:', 'unfinished'],
    ['On it.', 'unfinished'],
    ['Summary of changes:\n- Moved auth into middleware\n- Removed the dead flag', 'unclear'],
    ['Switched to floats.\n\nNext steps you might consider:\n1. Add a test', 'unclear'],
    ["Here's my plan:\n1. Read the schema\n2. Add the column", 'unfinished'],
    ['The lexer is finished. Remaining work:\n- parser', 'unfinished'],
    ['The first part is done. Want me to continue?', 'asking'],
    ['Fixed. Why did it crash? The file was empty.', 'done'],
    ['The tests pass. Is a breaking change acceptable? If not I can add a shim.', 'asking'],
    ['Send me the bucket name and I can finish the upload.', 'asking'],
    ["Once you grant access, I'll retry.", 'asking'],
    ['I need the hostname before I can write the config.', 'asking'],
    ["The migration is done. You'll need to restart the server.", 'done'],
    ['Fixed. Running the suite gives 18 passed.', 'done'],
    ['Fixed. Checking that the build is clean.', 'unfinished'],
    ['Fixed. Now everything passes.', 'done'],
    ['Both were still failing yesterday, and pass today.', 'done'],
    ['That fixes the import. The export is next.', 'unfinished'],
    ["Tests pass. I'll update the changelog. That should be quick.", 'unfinished'],
    ["Where does the flag come from? Let's check the parser.", 'unfinished'],
    ['The install is complete. We will now configure it.', 'unfinished'],
    ["Fixed. We'll need a new key next year.", 'done'],
    ['All done! Let me know what you think.', 'done'],
    ['Let me know what the limit should be.', 'asking'],
    ["The lexer is done. Let me know your preference and I'll write the parser.", 'asking'],
    ["Done. If you see it again, send me the log and I'll take a look.", 'done'],
    ['Fixed: requests are no longer blocked by the limiter, and nothing is still failing.', 'done'],
    ['Done. The modal now asks "Are you sure?"', 'done'],
    ['Build succeeded. Looking good!', 'done'],
    ['Step 1 of 4 is complete.', 'unfinished'],
    ['Step 4 of 4 is complete.', 'done'],
    ['Let me run it end to end. This will confirm that the fix is complete.', 'unfinished'],
    ['Let me run it end to end. Everything passes.', 'done'],
    ['Fixed. Let me explain the cause. The file was empty.', 'done'],
    ["I'm checking the CI config.", 'unfinished'],
    ["Fixed. I'm leaving the vendored copy alone.", 'done'],
    ['Alright, adding the missing import.', 'unfinished'],
    ['Fixed. Adding a field is a one-line change.', 'done'],
    ['The config loads. Now the database layer.', 'unfinished'],
    ['Fixed. Now the build works.', 'done'],
    ['Three tests fixed, two to go.', 'unfinished'],
    ['Fixed, so you are good to go.', 'done'],
    ["The handler is done; I haven't touched the tests yet.", 'unfinished'],
    ["The handler is done; I haven't pushed it yet.", 'done'],
    ['Fixed. One test still fails, but it is unrelated.', 'done'],
    ["I wasn't able to get the build working.", 'asking'],
    ["I couldn't get a browser to run here, but the unit tests pass.", 'done'],
    ['It retries, then logs "could not get lock".', 'unclear'],
    ["CI is running. I'll merge once it's green.", 'paused'],
    ['Workers now wait for the queue to drain.', 'unclear'],
    ['I need the staging key to continue.', 'asking'],
    ['A migration or a shim would both do. Your call.', 'asking'],
    ['All set! What would you like to work on next?', 'done'],
    ['Fixed. Want me to commit this, or leave it for review?', 'done'],
    ['Search is case-insensitive now. Want me to document that?', 'done'],
    ["The key is rejected. Please update it and I'll retry.", 'asking'],
    ['Fixed. Do you want Postgres or SQLite?', 'asking'],
  ])('%j is %s', (words, closing) => {
    expect(readClosing(words, false)).toBe(closing);
  });

  it.each([
    ['I updated the README. Want me to open a PR?', 'unclear'],
    ['The index is built. **Which table should go first?** I would start with orders.', 'asking'],
    ['The page is done. Let me know when you have tried it.', 'asking'],
    ["The schema is in. I'll move to the second phase when you say so.", 'unclear'],
    ['The draft is saved. Pick it up whenever it suits.', 'unclear'],
    [`${'The module keeps its state in one file. '.repeat(12)}I'll drop the flag in a later change.`, 'unclear'],
    [`${'The module keeps its state in one file. '.repeat(12)}Next I'll split it.`, 'unfinished'],
    ['Committed as 4f2a. Working tree clean.', 'done'],
    ['I could not finish: the credentials are missing.', 'asking'],
    ['Scraped pages 1-3 of 10.', 'unfinished'],
    ['3 of 10 tests use the old mock, and all of them import it from setup.', 'unclear'],
    ['这些记录应该删除，还是保留？', 'asking'],
    ['هل أحذف السجلات القديمة؟', 'asking'],
    ['Renamed it.\n<invoke name="Bash">\n<parameter name="command">ls</parameter>\n</invoke>', 'unfinished'],
    ['{"name": "shell", "arguments": {"command": "ls"}}', 'unfinished'],
    ['The template is:\n```xml\n<invoke name="x"></invoke>\n```', 'unclear'],
    ['It prints:\n```\nAre you sure?\n```', 'unclear'],
    ['The cache is in. The next step, if you want more speed, is an index.', 'unclear'],
    [`${'The module keeps its state in one file. '.repeat(12)}Two warnings in the vendored code remain.`, 'unclear'],
  ])('after work, %j is %s', (words, closing) => {
    expect(readClosing(words, true)).toBe(closing);
  });
});
