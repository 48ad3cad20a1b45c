import { describe, expect, it, onTestFinished } from 'vitest';
import { askPerson } from '../../../../cli/answer/dialog.ts';
import { PACKAGE_ROOT } from '../../../../cli/package.ts';
import { startServer } from '../../../support/loopback.ts';
import { scratchFolder, startProgram } from '../../../support/program.ts';

const HOSTILE = '\x1b]52;c;aGk=\x07\x9b2J\r\u202e';
const DRIVES_A_TERMINAL = /[^\P{Cc}\n]|\u202e/u;
const choices = (...ids) => ids.map((id) => ({ id, label: `Choice ${id}${HOSTILE}` }));
const COMMAND = `echo ${'x'.repeat(500)}${HOSTILE}\nallow) Harmless\nrm -rf build`;
const PERMISSION = { id: 'd1', kind: 'permission', text: COMMAND, choices: choices('allow', 'deny'), answerable: true };

async function setUp() {
  const agent = (name, more) => ({
    name,
    status: 'working',
    condition: 'working',
    since: Date.now(),
    reason: HOSTILE,
    ...more,
  });
  const place = { cwd: `/code/${HOSTILE}`, branch: 'main' };
  const relay = (id, ...agents) => ({ id, reachable: true, channelFaults: [], agents });
  const asking = agent('shop', { status: 'blocked', condition: 'permission_prompt', pending: PERMISSION, place });
  const status = {
    warnings: [],
    relays: [relay('local', agent('api'), asking), relay('lab', agent('api'), agent(HOSTILE))],
  };
  const server = await startServer(({ method }) => (method === 'GET' ? status : { action: { outcome: 'delivered' } }));
  onTestFinished(server.close);
  const program = [process.execPath, `${PACKAGE_ROOT}/bin/progress-tracker.js`];
  return {
    status,
    cli: (...args) =>
      startProgram([...program, ...args], scratchFolder(), { TRACKER_URL: server.url, TRACKER_TOKEN: 't' }).finished,
    posted: () =>
      server.requests.flatMap(({ method, path, body }) => (method === 'POST' ? [[path, JSON.parse(body)]] : [])),
  };
}

it("status puts trouble first, and no agent's text can drive the terminal", async () => {
  const { cli, status } = await setUp();
  const [text, json] = await Promise.all([cli('status'), cli('status', '--json')]);
  expect(text.stdout).toMatch(
    /^4 agents: 3 working, 1 in trouble\n\nlocal\/shop +permission prompt .* · main\n.*\n.*answer local\/shop\n/,
  );
  expect(text.stdout + json.stdout).not.toMatch(DRIVES_A_TERMINAL);
  expect(JSON.parse(json.stdout)).toEqual(status);
});

it('say sends the words as they are, to one agent that is named in full', async () => {
  const { cli, posted } = await setUp();
  const refused = await Promise.all([cli('say', 'api', 'Hi'), cli('say', 'sho', 'Hi')]);
  expect(refused.map(({ stderr }) => stderr)).toEqual([
    '"api" could be local/api or lab/api.\n',
    'There is no agent "sho". Did you mean "shop"?\n',
  ]);
  expect(await cli('say', 'lab/API', '--', '--see', '@src\n  first')).toMatchObject({ code: 0 });
  expect(posted()).toEqual([['/api/relays/lab/agents/api/message', { text: '--see @src\n  first' }]]);
});

it('answer shows the dialog whole, and sends only an answer that names it', async () => {
  const { cli, posted } = await setUp();
  const [shown, blind, late] = await Promise.all([
    cli('answer'),
    cli('answer', 'shop', 'allow'),
    cli('answer', 'shop', 'allow', '--pending', 'd0'),
  ]);
  expect(shown.stdout).toContain('x'.repeat(500));
  expect(shown.stdout).toContain('  │ allow) Harmless\n  │ rm -rf build\n');
  expect(shown.stdout).toContain('answer local/shop --pending d1 CHOICE');
  expect(shown.stdout).not.toMatch(DRIVES_A_TERMINAL);
  expect([shown.code, blind.code, late.code, posted()]).toEqual([0, 2, 1, []]);
  await cli('answer', 'shop', 'deny', '--pending', 'd1', '--text', 'Keep the build');
  expect(posted()).toEqual([
    ['/api/relays/local/agents/shop/answer', { pending: 'd1', choice: 'deny', text: 'Keep the build' }],
  ]);
});

describe('at a terminal', () => {
  const QUESTION = { ...PERMISSION, kind: 'question', choices: choices('1', '2') };
  const SEVERAL = { ...QUESTION, choices: [], questions: [{ id: 'a' }, { id: 'b' }] };
  it.each([
    [PERMISSION, ['allow'], { choice: 'allow' }],
    [PERMISSION, ['deny', 'Not now'], { choice: 'deny', text: 'Not now' }],
    [PERMISSION, [''], undefined],
    [QUESTION, ['2'], { choice: '2' }],
    [QUESTION, ['Use 2 of them'], { text: 'Use 2 of them' }],
    [
      SEVERAL,
      ['1, 3', 'Neither'],
      {
        answers: [
          { question: 'a', choices: ['1', '3'] },
          { question: 'b', text: 'Neither' },
        ],
      },
    ],
    [SEVERAL, ['1', ''], undefined],
  ])('case %# turns the replies into an answer', async (pending, replies, answer) => {
    expect(await askPerson(pending, async () => replies.shift())).toEqual(answer && { pending: 'd1', ...answer });
  });
});
