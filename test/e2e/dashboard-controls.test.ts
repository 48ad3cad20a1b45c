import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { pendingFor } from '../../src/domain/dialog.ts';
import { chromiumPath, launchBrowser } from '../support/browser.ts';
import { startServer } from '../support/loopback.ts';
import { startTestTracker } from '../support/tracker.ts';
import { until } from '../support/wait.ts';

const PHONE = { width: 360, height: 740 };
const DESKTOP = { width: 1280, height: 800 };
const COMMAND = `npm run build ${'--flag '.repeat(60)}<b class=planted> && rm -rf dist`;
const PLACE = { cwd: '/home/dev/shop', branch: 'release', terminal: 'tmux work:1.0' };
const CAN = { type: false, message: true, stop: true, start: true, resume: false };
const options = (...labels) => labels.map((label) => ({ label }));
const DATABASE = { text: 'Which database?', options: options('Postgres', 'SQLite'), multiple: false };
const CHECKS = { text: 'Which checks?', options: options('Lint', 'Types', 'Tests'), multiple: true };

describe.skipIf(!chromiumPath && !process.env.CI)("the dashboard's controls in Chromium", () => {
  const agents = {
    Release: { place: PLACE, can: CAN },
    Writer: { can: CAN },
    Lone: { can: { ...CAN, start: false } },
    '..': { can: CAN },
  };
  let orders = [];
  let [host, tracker, browser] = [];
  let asked = 0;

  const detail = async (name) => (await tracker.api(`/api/relays/main/agents/-?name=${name}`)).json();

  async function ask(dialog, answerable = true) {
    const pending = pendingFor(`dialog-${++asked}`, dialog, answerable);
    agents.Release.pending = pending;
    await until(async () => (await detail('Release')).pending?.id === pending.id, 'the dialog');
    return pending.id;
  }

  async function open(next, { token = tracker.token, ...settings } = {}) {
    const page = await (await browser.newContext({ viewport: PHONE, ...settings })).newPage();
    page.setDefaultTimeout(60_000);
    // The tests say when the page refreshes.
    await page.addInitScript("Object.defineProperty(document, 'hidden', { get: () => !window.awake })");
    await page.goto(`${tracker.url}/login?${new URLSearchParams({ token, next })}`);
    return page;
  }

  const refresh = (page) =>
    page.evaluate("window.awake = true; document.dispatchEvent(new Event('visibilitychange')); window.awake = false");
  const button = (page, name) => page.getByRole('button', { name, exact: true });
  const answers = () => orders.filter(({ route }) => route === 'answer').map(({ body }) => body);

  async function press(page, name) {
    await page.locator('[data-settling]').first().waitFor({ state: 'detached' });
    await button(page, name).click();
  }

  async function look(page, name) {
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(page.viewportSize().width);
    if (process.env.SHOTS) await page.screenshot({ path: `${process.env.SHOTS}/${name}.png`, fullPage: true });
  }

  beforeAll(async () => {
    const observe = (name) => ({ name, process: 'running', runId: '1', pending: null, ...agents[name] });
    host = await startServer(({ path, body }) => {
      if (path.endsWith('/connections')) return { host_protocol: 1, connections: [] };
      if (path.endsWith('/poll')) return { agents: Object.keys(agents).map(observe), cursor: 1 };
      const [name, route] = path.split('/').slice(4);
      if (!route) return observe(name);
      orders.push({ name, route, body: JSON.parse(body) });
      if (route === 'answer') agents[name].pending = null;
      if (route === 'action') agents[name].process = JSON.parse(body).action === 'stop' ? 'released' : 'running';
      return { success: true, outcome: 'sent', detail: 'through its hook' };
    });
    const config = { pollInterval: '1s', relayServers: [{ id: 'main', url: host.url }] };
    tracker = await startTestTracker(config, { TRACKER_READ_TOKEN: 'read-token' });
    browser = await launchBrowser();
    await until(async () => (await detail('Release')).live, 'the first poll');
  });

  afterEach(async () => {
    for (const context of browser.contexts()) await context.close();
    agents.Release.pending = null;
    orders = [];
  });

  afterAll(async () => {
    await browser?.close();
    await tracker?.stop();
    await host?.close();
  });

  it('shows a permission whole with its place, allows it once, and refuses the next with a reason', async () => {
    const first = await ask({ kind: 'permission', text: COMMAND });
    const page = await open('/');
    expect(await page.locator('.asked').textContent()).toBe(COMMAND);
    expect(await page.locator('.dialog').textContent()).toContain('/home/dev/shop · release · tmux work:1.0');
    await look(page, 'permission-phone');
    await button(page, 'Allow once').dblclick();
    await page.getByText('Sent to Release. Allowed once.').waitFor();

    const second = await ask({ kind: 'plan', text: '1. Drop the table\n2. Hope' });
    const desk = await open('/relays/main/agents/Release', { viewport: DESKTOP });
    await look(desk, 'plan-desktop');
    await desk.getByLabel('Reason to refuse').fill('Back it up first');
    await desk.keyboard.press('Enter');
    await desk.locator('#activity').getByText('Refused: Back it up first').waitFor();
    expect(answers()).toMatchObject([
      { pending: first, choice: 'allow' },
      { pending: second, choice: 'deny', text: 'Back it up first' },
    ]);
  });

  it('answers a question by a choice or in words, and several at once', async () => {
    for (const act of [
      (page) => press(page, 'SQLite'),
      (page) =>
        page
          .getByLabel('Your own words')
          .fill('Neither')
          .then(() => press(page, 'Answer')),
    ]) {
      await ask({ kind: 'question', text: '', questions: [DATABASE] });
      const page = await open('/');
      await look(page, 'question-phone');
      await act(page);
      await page.getByText('Sent to Release.').waitFor();
    }
    await ask({ kind: 'question', text: '', questions: [DATABASE, CHECKS] });
    const page = await open('/');
    await page.getByLabel('Postgres').check();
    await page.getByLabel('Your own words').first().fill('DuckDB');
    await page.getByLabel('Lint').check();
    await page.getByLabel('Tests').check();
    await look(page, 'questions-phone');
    await press(page, 'Send answers');
    await page.getByText('Chose: DuckDB; Lint, Tests').waitFor();
    expect(answers()).toMatchObject([{ choice: '2' }, { text: 'Neither' }, { answers: { length: 2 } }]);
  });

  it('uses no late answer, and offers none for a dialog that took the place of another until it is asked to', async () => {
    await ask({ kind: 'permission', text: 'ls' });
    const [late, reading] = [await open('/'), await open('/')];
    const { x, y } = await button(reading, 'Allow once').boundingBox();
    const replacement = await ask({ kind: 'permission', text: 'rm -rf build' });
    await press(late, 'Allow once');
    await late.getByText(/Your answer was not used\..*another/).waitFor();

    await refresh(reading);
    await reading.getByText('rm -rf build').first().waitFor();
    await reading.mouse.click(x + 10, y + 10);
    expect(await button(reading, 'Allow once').isVisible()).toBe(false);
    await look(reading, 'changed-phone');
    expect(answers()).toEqual([]);
    await press(reading, 'Show its answers');
    await press(reading, 'Allow once');
    await reading.getByText('Sent to Release.').waitFor();
    expect(answers()).toMatchObject([{ pending: replacement, choice: 'allow' }]);
  });

  it('has no buttons for a reader or where no answer can reach, and only Refuse where part is hidden', async () => {
    const buttons = async (settings) => {
      const page = await open('/', settings);
      await page.locator('.asked').waitFor();
      return page.locator('.dialog').getByRole('button').allTextContents();
    };
    await ask({ kind: 'permission', text: 'PASSWORD=swordfish make' });
    expect(await buttons()).toEqual(['Refuse']);
    expect(await buttons({ token: 'read-token' })).toEqual([]);
    await ask({ kind: 'permission', text: 'ls' }, false);
    expect(await buttons()).toEqual([]);
  });

  it('keeps a message through a refusal, an update and a reload, then sends it as written', async () => {
    const text = `Read @src first.\n${'And then some more. '.repeat(60)}End`;
    const page = await open('/relays/main/agents/Writer');
    await press(page, 'Message');
    await page.getByRole('textbox').fill(text);
    agents.Writer.can = { ...CAN, message: false };
    await until(async () => !(await detail('Writer')).can.remind, 'messages to be off');
    await press(page, 'Send message');
    await page.getByRole('dialog').getByText('no way to send').waitFor();
    await button(page, 'Message').waitFor({ state: 'detached' });
    expect(await page.getByRole('textbox').inputValue()).toBe(text);
    await look(page, 'message-phone');

    agents.Writer.can = CAN;
    await until(async () => (await detail('Writer')).can.remind, 'messages to be on');
    await page.reload();
    await press(page, 'Message');
    await press(page, 'Send message');
    const sent = await until(() => orders.find(({ route }) => route === 'message'), 'the message');
    expect(sent.body).toEqual({ verbatim: text });
  });

  it('offers no Resume that would start fresh, warns of a stop for good, and forgets what has ended', async () => {
    const page = await open('/relays/main/agents/Writer');
    await press(page, 'Restart');
    expect(await page.getByRole('dialog').textContent()).toMatch(/^(?!.*Resume its).*starts fresh/);
    await page.goto(`${tracker.url}/relays/main/agents/Lone`);
    await press(page, 'Stop');
    await page.getByText('The tracker cannot start it again.').waitFor();
    await press(page, 'Stop now');
    await page.locator('.lede').getByText('It was stopped on purpose.').waitFor();
    expect(await page.locator('main .badge.tone-stuck').count()).toBe(0);
    await look(page, 'stopped-phone');
    await until(async () => (await detail('Lone')).analysis.condition === 'exited', 'the next poll');
    await press(page, 'Forget');
    await press(page, 'Forget it');
    await page.getByText('Lone is forgotten.').waitFor();
    expect((await detail('Lone')).live).toBe(false);
  });

  it('reaches an agent named "..", finds its incident by local time, and keeps a double tap from undoing a mark', async () => {
    const escalated = await tracker.api('/api/relays/main/agents/-/escalate?name=..', { method: 'POST' });
    const { incident } = await escalated.json();
    expect(incident.agent).toBe('..');
    const page = await open('/', { timezoneId: 'Asia/Tokyo', viewport: DESKTOP });
    await look(page, 'fleet-desktop');
    const inTokyo = (minutes) => new Date(incident.openedAt + (540 + minutes) * 60_000).toISOString().slice(0, 16);
    for (const [from, found] of [
      [2, 0],
      [-2, 1],
    ]) {
      await page.goto(`${tracker.url}/incidents`);
      await page.getByLabel('Agent').fill('.* ');
      await page.getByLabel('From (Asia/Tokyo)').fill(inTokyo(from));
      await page.getByLabel('To', { exact: true }).fill(inTokyo(5));
      await Promise.all([page.waitForURL(/from=/), press(page, 'Filter')]);
      expect(await page.locator('#list tbody tr').count()).toBe(found);
    }
    await look(page, 'incidents-desktop');
    await page.getByRole('link', { name: '..' }).click();
    // The second tap comes in the very frame in which the button turns into its opposite.
    await page.evaluate(`new MutationObserver((_, observer) => {
      const undo = document.querySelector('[name=falseAlarm][value=false] ~ button');
      if (undo) observer.disconnect(), undo.click(), (window.undone = undo.form.hasAttribute('aria-busy'));
    }).observe(document.body, { childList: true, subtree: true })`);
    await press(page, 'Mark as false alarm');
    await button(page, 'Not a false alarm').waitFor();
    expect(await page.evaluate('window.undone')).toBe(false);
    await look(page, 'incident-desktop');
  });

  it('asks before silencing everything', async () => {
    const silences = async () => (await (await tracker.api('/api/silences')).json()).silences;
    const page = await open('/silences');
    await press(page, 'Silence');
    await page.getByRole('heading', { name: 'Silence everything?' }).waitFor();
    expect(await silences()).toEqual([]);
    await press(page, 'Silence everything');
    await page.getByText('Silenced for 1h.').waitFor();
    expect(await silences()).toHaveLength(1);
  });

  it('has no controls while the relay is unreachable', async () => {
    await host.close();
    await until(async () => (await (await tracker.api('/api/status')).json()).relays[0].error, 'the outage');
    const page = await open('/relays/main/agents/Writer');
    await page.getByText('Its controls return when its relay does.').waitFor();
    expect(await page.locator('main').getByRole('button').count()).toBe(0);
  });
});
