import { hash } from '../../../domain/text.ts';
import { PARTS } from './parts.ts';
import { SCRIPT } from './script.ts';
import { THEME } from './theme.ts';

const ICON =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#2f55d4"/>' +
  '<path d="M4.5 12.5h3.5l2.5-6 3 11 2.5-5h3.5" fill="none" stroke="#fff" stroke-width="2" ' +
  'stroke-linecap="round" stroke-linejoin="round"/></svg>';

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
  style: asset('dashboard.css', 'text/css', THEME + PARTS),
  script: asset('dashboard.js', 'text/javascript', SCRIPT),
  icon: asset('icon.svg', 'image/svg+xml', ICON),
};
