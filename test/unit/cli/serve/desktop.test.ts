import { expect, it, onTestFinished, vi } from 'vitest';
import { commandFor, serveDesktop } from '../../../../cli/serve/desktop.ts';
import { desktopChannel } from '../../../../src/notify/desktop.ts';
import { anAlert } from '../../../support/alerts.ts';

const notice = { title: '-e "quit"', body: '<a href="x">a</a> & C:\\new', urgent: true };
const binding = { fetch: (url, init) => serveDesktop(new Request(url, init)) };

it('keeps words from being options, markup or escapes on Linux', () => {
  expect(commandFor(notice, 'linux')[1].slice(1)).toEqual([
    '--urgency=critical',
    '--',
    notice.title,
    '&lt;a href="x"&gt;a&lt;/a&gt; &amp; C:\\\\new',
  ]);
});

it('keeps words out of the script on macOS', () => {
  const [program, args] = commandFor(notice, 'darwin');
  expect([program, ...args.slice(-3)]).toEqual(['osascript', '--', notice.title, notice.body]);
  expect(args.slice(0, -2).join()).not.toContain('quit');
});

it('says that a deployed tracker has no desktop', async () => {
  await expect(desktopChannel(undefined).send(anAlert(), { fetch })).rejects.toMatchObject({
    permanent: true,
    message: expect.stringContaining('your own machine'),
  });
});

it.runIf(process.platform === 'linux').each([
  [{ DBUS_SESSION_BUS_ADDRESS: '', DISPLAY: '', WAYLAND_DISPLAY: '' }, 'no desktop session'],
  [{ DISPLAY: ':99', PATH: '/nonexistent' }, 'notify-send is not installed'],
])('names what is missing with %o', async (variables, words) => {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(desktopChannel(binding).probe(fetch)).rejects.toThrow(words);
});
