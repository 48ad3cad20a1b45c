// The page works without this. It adds local times, a refresh that patches the page in place (so that focus,
// scroll, open panels and typed text stay), and forms that are sent without leaving the page.

const REFRESH_MS = Number(document.body.dataset.refresh);
const PATIENCE_MS = 20000;
const FLASH_MS = 10000;
const CLOCKS = {
  time: { hour: '2-digit', minute: '2-digit' },
  day: { month: 'short', day: 'numeric' },
  full: { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit' },
};
let latest = 0;
let updatedAt = new Date();

function localise(root) {
  for (const time of root.querySelectorAll('time')) {
    const date = new Date(time.dateTime);
    time.title = date.toLocaleString();
    if (time.dataset.clock) time.textContent = date.toLocaleString([], CLOCKS[time.dataset.clock]);
  }
}

const alike = (a, b) => a.nodeName === b.nodeName && a.id === b.id;

function patch(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
    return;
  }
  if (node.matches('textarea, select, [aria-busy]')) return;
  for (const { name } of [...node.attributes]) {
    if (name !== 'open' && !fresh.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  const wanted = [...fresh.childNodes];
  const ids = new Set(wanted.map((child) => child.id));
  for (const child of [...node.children]) if (child.id && !ids.has(child.id)) child.remove();
  let next = node.firstChild;
  for (const child of wanted) {
    let match = next;
    if (child.id) while (match && !alike(match, child)) match = match.nextSibling;
    if (!match || !alike(match, child)) {
      node.insertBefore(child, next);
      continue;
    }
    if (match === next) next = next.nextSibling;
    else (node.moveBefore ?? node.insertBefore).call(node, match, next);
    patch(match, child);
  }
  while (next) {
    const rest = next.nextSibling;
    next.remove();
    next = rest;
  }
}

const placeOf = (element) => (element ? `${placeOf(element.parentElement)} ${element.id}` : '');

function show(html) {
  const page = new DOMParser().parseFromString(html, 'text/html');
  const dialog = document.querySelector(':popover-open');
  // An update that would take an open dialog away waits until it is closed.
  if (dialog && placeOf(dialog) !== placeOf(page.getElementById(dialog.id))) return;
  const focused = document.activeElement;
  localise(page);
  document.title = page.title;
  patch(document.querySelector('main'), page.querySelector('main'));
  if (focused.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

function report(fresh) {
  if (fresh) updatedAt = new Date();
  const stale = document.getElementById('stale');
  stale.hidden = fresh;
  stale.textContent = fresh ? '' : `The tracker is not answering. This page is from ${updatedAt.toLocaleTimeString()}.`;
}

async function refresh() {
  const turn = ++latest;
  try {
    const response = await fetch(location.href, {
      headers: { Accept: 'text/html' },
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (response.redirected) return location.assign(response.url);
    if (!response.ok && response.status !== 404) return report(false);
    const html = await response.text();
    if (turn === latest) show(html);
    report(true);
  } catch {
    report(false);
  }
}

async function keepFresh() {
  if (!document.hidden) await refresh();
  setTimeout(keepFresh, REFRESH_MS);
}

function flash({ ok, text }) {
  const box = document.getElementById('flash');
  const notice = Object.assign(document.createElement('p'), { textContent: text });
  notice.className = `notice ${ok ? 'tone-working' : 'tone-stuck'}`;
  notice.addEventListener('click', () => notice.remove());
  box.replaceChildren(notice);
  if (ok) setTimeout(() => notice.remove(), FLASH_MS);
}

async function send(form) {
  form.setAttribute('aria-busy', 'true');
  try {
    const body = new URLSearchParams(new FormData(form));
    const response = await fetch(form.action, { method: 'POST', body, headers: { Accept: 'application/json' } });
    const reply = await response.json();
    flash(reply.error ? { ok: false, text: reply.error.message } : reply);
    if (reply.ok) form.reset();
  } catch {
    flash({ ok: false, text: 'No answer came from the tracker. Check the activity before trying again.' });
  }
  form.removeAttribute('aria-busy');
  form.closest('[popover]')?.hidePopover();
  await refresh();
}

document.addEventListener('submit', (event) => {
  if (!event.target.hasAttribute('data-action')) return;
  event.preventDefault();
  if (!event.target.hasAttribute('aria-busy')) send(event.target);
});

// A popover is not modal, so Tab would otherwise go on to the buttons behind it.
document.addEventListener('keydown', (event) => {
  const dialog = document.querySelector(':popover-open');
  if (event.key !== 'Tab' || !dialog) return;
  const stops = [...dialog.querySelectorAll('button, select, textarea, input:not([type=hidden])')];
  const next = stops.indexOf(document.activeElement) + (event.shiftKey ? -1 : 1);
  stops.at(next % stops.length).focus();
  event.preventDefault();
});

const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
// biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is missing on plain HTTP.
document.cookie = `tracker_zone=${encodeURIComponent(timeZone)}; path=/; max-age=31536000; samesite=lax`;

localise(document);
if (REFRESH_MS) {
  setTimeout(keepFresh, REFRESH_MS);
  document.addEventListener('visibilitychange', () => document.hidden || refresh());
}
