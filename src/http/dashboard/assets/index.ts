import { hash } from '../../../domain/text.ts';
import SCRIPT from './dashboard.js' with { type: 'text' };
import ICON from './icon.svg' with { type: 'text' };
import PARTS from './parts.css' with { type: 'text' };
import REPORT from './report.css' with { type: 'text' };
import THEME from './theme.css' with { type: 'text' };

export interface Asset {
  path: string;
  /** Changes with the content, so that browsers may keep it for good. */
  href: string;
  type: string;
  body: string;
}

function asset(name: string, type: string, body: string): Asset {
  const path = `/assets/${name}`;
  return { path, href: `${path}?v=${hash(body).toString(36)}`, type: `${type}; charset=utf-8`, body };
}

export const ASSETS = {
  style: asset('dashboard.css', 'text/css', THEME + PARTS + REPORT),
  script: asset('dashboard.js', 'text/javascript', SCRIPT),
  icon: asset('icon.svg', 'image/svg+xml', ICON),
};
