import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { chromiumPath, launchBrowser } from '../support/browser.ts';
import { startServer } from '../support/loopback.ts';
import { busy, growing, startScriptedRelay } from '../support/scripted-relay.ts';
import { startTestTracker, type TestTracker } from '../support/tracker.ts';
import { until } from '../support/wait.ts';

const NAME = '"><img src=x onerror=alert(1)>/../x';
const ERROR = 'Error: cannot parse </pre><script>alert(2)</script><b class=planted>';
const TASK = `<a class=planted href=x>Fix it</a> ${'W'.repeat(200)}`;
const READ_TOKEN = 'read-token';

const skip = !chromiumPath && !process.env.CI;
if (skip) console.warn('The dashboard test is skipped: no Chromium was found. Install it, or set CHROMIUM.');

describe.skipIf(skip)('the dashboard in Chromium', () => {
  let relay: Awaited<ReturnType<typeof startScriptedRelay>>;
  let tracker: TestTracker;
  let browser: Browser;
  const agentPath = `/relays/main/agents/${encodeURIComponent(NAME)}`;
  const complaints: string[] = [];

  async function open(path: string, options: BrowserContextOptions = {}) {
    const page = await (await browser.newContext(options)).newPage();
    page.setDefaultTimeout(60_000);
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('dialog', (dialog) => complaints.push(`A script ran: ${dialog.message()}`));
    page.on('console', (line) => line.text().includes('Content Security Policy') && complaints.push(line.text()));
    page.on('request', (request) => request.url().startsWith(tracker.url) || complaints.push(request.url()));
    await page.goto(tracker.url + path);
    return page;
  }

  const signedIn = (token: string, next: string, options?: BrowserContextOptions) =>
    open(`/login?${new URLSearchParams({ token, next })}`, options);

  async function expectNothingPlanted(page: Page) {
    expect(await page.locator('.planted, main img, main script').count()).toBe(0);
    expect(complaints).toEqual([]);
  }

  beforeAll(async () => {
    relay = await startScriptedRelay({
      Healthy: busy(),
      Steady: busy(),
      Watched: busy(),
      [NAME]: growing([], () => ['$ npm test', ERROR]),
    });
    const relayServers = [
      {
        id: 'main',
        name: '<i class=planted>Box',
        url: relay.url,
        agents: { '*': { task: TASK }, Watched: { mode: 'observe' } },
      },
    ];
    tracker = await startTestTracker({ pollInterval: '1s', relayServers }, { TRACKER_READ_TOKEN: READ_TOKEN });
    browser = await launchBrowser();
    await until(
      async () => (await (await tracker.api('/api/incidents?state=escalated')).json()).incidents[0],
      'an alert',
    );
  });

  afterAll(async () => {
    await browser?.close();
    await tracker?.stop();
    await relay?.close();
  });

  it('shows every page on a phone, with hostile text as text and no controls for a reader', async () => {
    const { incidents } = await (await tracker.api('/api/incidents')).json();
    const page = await signedIn(READ_TOKEN, '/', { viewport: { width: 360, height: 740 } });
    const paths = [
      '/',
      '/relays/main',
      agentPath,
      '/incidents',
      `/incidents/${incidents[0].id}`,
      '/report',
      '/analytics',
      '/silences',
    ];
    for (const path of paths) {
      expect([path, (await page.goto(tracker.url + path))?.status(), page.url()]).toEqual([
        path,
        200,
        tracker.url + path,
      ]);
      expect([path, await page.evaluate('document.documentElement.scrollWidth')]).toEqual([path, 360]);
      expect(await page.locator('form[action^="/actions"]').count()).toBe(0);
      await expectNothingPlanted(page);
    }
    await page.goto(`${tracker.url}/incidents`);
    await page.getByText('Filters', { exact: true }).click();
    await page.getByLabel('Severity').selectOption('Critical');
    await page.getByRole('button', { name: 'Filter' }).click();
    await page.getByText('No incident fits these filters').waitFor();
    expect((await page.goto(`${tracker.url}/agents`))?.status()).toBe(404);
    expect(await page.locator('h1').textContent()).toBe('Not found');
    await page.context().close();
  });

  it('updates by itself, keeping an open dialog, its text and the focus', async () => {
    const page = await signedIn(tracker.token, '/');
    await page.getByRole('button', { name: 'Snooze', exact: true }).press('Enter');
    await page.getByRole('textbox', { name: 'Reason' }).fill('Half a sen');
    await tracker.api('/api/relays/main/agents/Healthy/escalate', { method: 'POST' });
    await page.getByRole('heading', { name: '2 incidents need a person' }).waitFor();
    await page.keyboard.type('tence');
    for (let stop = 0; stop < 4; stop++) await page.keyboard.press('Tab');
    expect(await page.evaluate('document.activeElement.name')).toBe('reason');
    await page.keyboard.press('Enter');
    await page.getByText('Silenced for 1h.').waitFor();
    await page.locator('#handled').getByText('Snoozed').waitFor();
    const { silences } = await (await tracker.api('/api/silences')).json();
    expect(silences).toMatchObject([{ agent: NAME, reason: 'Half a sentence' }]);

    await page.getByRole('link', { name: 'Silences' }).click();
    await page.getByRole('button', { name: 'End now' }).click();
    await page.getByText('Nothing is silenced').waitFor();
    await page.context().close();
  });

  it('offers nothing that would touch an agent in observe mode', async () => {
    const page = await signedIn(tracker.token, '/relays/main/agents/Watched');
    expect(await page.locator('#controls').getByRole('button').allTextContents()).toEqual(['Snooze', 'Escalate']);
    expect(await page.locator('#diagnosis').textContent()).toContain('Observing only');
    await page.context().close();
  });

  it('takes a snoozed, unreachable relay off the list of what needs a person', async ({ onTestFinished }) => {
    const refusing = await startServer(() => new Response('', { status: 401 }));
    onTestFinished(refusing.close);
    await tracker.api('/api/relays', { method: 'POST', body: JSON.stringify({ id: 'locked', url: refusing.url }) });
    const page = await signedIn(tracker.token, '/relays/locked');
    await page.locator('#waiting').getByRole('button', { name: 'Snooze', exact: true }).click();
    await page.getByRole('textbox', { name: 'Reason' }).press('Enter');
    await page.locator('#handled').getByText('Snoozed').waitFor();
    expect(await page.locator('#waiting').count()).toBe(0);
    await page.context().close();
    await tracker.api('/api/relays/locked', { method: 'DELETE' });
  });

  it('works without its script', async () => {
    const page = await signedIn(tracker.token, '/relays/main/agents/Steady', { javaScriptEnabled: false });
    await page.getByRole('button', { name: 'Remind', exact: true }).click();
    await page.getByRole('button', { name: 'Send reminder' }).click();
    await page.getByRole('link', { name: 'Go back' }).click();
    expect(await page.locator('h1').textContent()).toBe('Steady');
    await until(
      () => relay.orders.find(({ agent, route }) => agent === 'Steady' && route === 'message'),
      'the reminder',
    );
    await page.context().close();
  });

  it('lets a person sign in, find the stuck agent and restart it', async () => {
    const page = await open('/');
    await page.getByLabel('Token').fill('wrong');
    await page.getByRole('button', { name: 'Sign in' }).click();
    await page.getByText('That token was not accepted.').waitFor();
    await page.getByLabel('Your name').fill('On call');
    await page.getByLabel('Token').fill(tracker.token);
    await page.getByRole('button', { name: 'Sign in' }).click();

    await page.locator('#waiting').getByRole('link', { name: NAME }).click();
    await page.getByRole('heading', { name: NAME, level: 1 }).waitFor();
    expect(await page.locator('.terminal').textContent()).toContain(ERROR);
    expect(await page.locator('#diagnosis').textContent()).toContain('<a class=planted href=x>Fix it</a>');

    const restarts = () => relay.orders.filter(({ body }) => body.action === 'restart');
    await page.getByRole('button', { name: 'Restart', exact: true }).click();
    expect(restarts()).toEqual([]);
    await page.getByRole('button', { name: 'Restart now' }).click();
    await page.locator('#recoveries').getByText('By On call (dashboard)', { exact: true }).waitFor();
    await until(() => restarts()[0], 'the restart');
    expect(restarts().map(({ agent }) => agent)).toEqual([NAME]);
    await expectNothingPlanted(page);

    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.getByRole('heading', { name: 'Sign in' }).waitFor();
    await page.goto(tracker.url + agentPath);
    expect(new URL(page.url()).searchParams.get('next')).toBe(agentPath);
  });
});
