import type { FC, PropsWithChildren } from 'hono/jsx';
import { ASSETS } from '../assets/index.ts';
import type { Session } from '../session.ts';
import { useViewer } from '../viewer.ts';

const SECTIONS = {
  Fleet: '/',
  Report: '/report',
  Incidents: '/incidents',
  Analytics: '/analytics',
  Silences: '/silences',
};

interface LayoutProps {
  title: string;
  section?: keyof typeof SECTIONS;
  /** How often the page updates itself. Absent: never. */
  refreshMs?: number;
}

const Account: FC<{ session: Session }> = ({ session }) => (
  <form class="account" method="post" action="/logout">
    {session.role === 'read' && <span class="tag">Read only</span>}
    <input type="hidden" name="csrf" value={session.csrf} />
    <button type="submit" class="plain">
      Sign out
    </button>
  </form>
);

export const Layout: FC<PropsWithChildren<LayoutProps>> = ({ title, section, refreshMs, children }) => {
  const { session } = useViewer();
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${title} · Progress Tracker`}</title>
        <link rel="icon" href={ASSETS.icon.href} />
        <link rel="stylesheet" href={ASSETS.style.href} />
        <script type="module" src={ASSETS.script.href} />
      </head>
      <body data-refresh={refreshMs}>
        <a class="skip" href="#main">
          Skip to content
        </a>
        <p id="stale" class="notice tone-blocked" role="alert" hidden />
        <header class="top">
          <div>
            <a class="brand" href="/">
              <img src={ASSETS.icon.href} alt="" width="22" height="22" />
              Progress Tracker
            </a>
            {session && (
              <nav aria-label="Sections">
                {Object.entries(SECTIONS).map(([name, path]) => (
                  <a href={path} aria-current={name === section ? 'page' : undefined}>
                    {name}
                  </a>
                ))}
              </nav>
            )}
            {session && <Account session={session} />}
          </div>
        </header>
        <main id="main" tabindex={-1}>
          {children}
        </main>
        <div id="flash" role="status" />
      </body>
    </html>
  );
};
