import { errorMessage } from '../../src/domain/text.ts';
import type { DesktopNotice } from '../../src/notify/desktop.ts';
import { run } from '../host/system/run.ts';

/** The words are the script's arguments, never part of it. */
const APPLESCRIPT = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run'];

/** The command that shows a notice. Its words stay text. */
export function commandFor({ title, body, urgent }: DesktopNotice, platform: string): [string, string[]] {
  if (platform === 'darwin') return ['osascript', [...APPLESCRIPT.flatMap((line) => ['-e', line]), '--', title, body]];
  // notify-send reads backslash escapes in a body, and the desktop then reads it as markup.
  const text = body.replaceAll('\\', '\\\\').replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const urgency = urgent ? 'critical' : 'normal';
  return ['notify-send', ['--app-name=Progress Tracker', `--urgency=${urgency}`, '--', title, text]];
}

/** Why this machine cannot show a notification, if it cannot. */
export async function whyNoDesktop(): Promise<string | undefined> {
  const { platform, env } = process;
  if (platform === 'darwin') return undefined;
  if (platform !== 'linux') return `Desktop notifications work on Linux and macOS, not on ${platform}`;
  if (!env.DBUS_SESSION_BUS_ADDRESS && !env.DISPLAY && !env.WAYLAND_DISPLAY) {
    return 'There is no desktop session here to show notifications in. Use another channel, such as ntfy';
  }
  return run('notify-send', ['--version']).then(
    () => undefined,
    (error: unknown) => `${errorMessage(error)}. It comes with libnotify (libnotify-bin on Debian and Ubuntu)`,
  );
}

/** The other end of the Worker's `DESKTOP` binding. */
export async function serveDesktop(request: Pick<Request, 'method' | 'text'>): Promise<Response> {
  try {
    const obstacle = await whyNoDesktop();
    if (obstacle) throw new Error(obstacle);
    if (request.method === 'POST') await run(...commandFor(JSON.parse(await request.text()), process.platform));
    return new Response(null, { status: 204 });
  } catch (error) {
    return new Response(errorMessage(error), { status: 501 });
  }
}
