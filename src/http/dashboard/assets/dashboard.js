// The page works without this. It adds local times, a refresh that patches the page in place (so that focus,
// scroll, open panels and typed text stay), and forms that are sent without leaving the page.
const REFRESH_MS = Number(document.body.dataset.refresh);
const PATIENCE_MS = 20000;
const FLASH_MS = 10000;
/** How long a button that has just appeared or moved ignores presses, which were meant for what was there before. */
const SETTLE_MS = 1000;
const DAY = { month: 'short', day: 'numeric' };
const TIME = { hour: '2-digit', minute: '2-digit' };
const CLOCKS = { time: TIME, day: DAY, full: { ...DAY, ...TIME }, exact: { ...DAY, ...TIME, second: '2-digit' } };
/** Attributes that the browser or this script sets, and the server knows nothing of. */
const OURS = ['open', 'data-settling', 'data-changed'];
const settling = new WeakMap();
let latest = 0;
let updatedAt = new Date();

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function localise(root) {
  for (const time of all('time', root)) {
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
  if (node.matches('textarea, select, [aria-busy], :popover-open')) return;
  for (const { name } of [...node.attributes]) {
    if (!OURS.includes(name) && !fresh.hasAttribute(name)) node.removeAttribute(name);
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

function settle(form) {
  form.setAttribute('data-settling', '');
  clearTimeout(settling.get(form));
  settling.set(
    form,
    setTimeout(() => form.removeAttribute('data-settling'), SETTLE_MS),
  );
}

const boxesOf = (selector) => new Map(all(selector).map((element) => [element, element.getBoundingClientRect()]));
const overlap = (a, b) => Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 8;

/** Makes a change to the page, and sees to it that no press lands on something that the person has not seen. */
function guarded(change) {
  const FORMS = 'main form[data-action]:not([popover] *)';
  const DIALOGS = '.dialog:has(.answers)';
  const [forms, dialogs] = [boxesOf(FORMS), boxesOf(DIALOGS)];
  change();
  for (const [form, box] of boxesOf(FORMS)) {
    const was = forms.get(form);
    if (!was || Math.hypot(was.x - box.x, was.y - box.y) > 4) settle(form);
  }
  for (const [dialog, box] of boxesOf(DIALOGS)) {
    // A shift of a line or two leaves a dialog where the person last saw it.
    if (Math.abs(dialogs.get(dialog)?.top - box.top) < 48) continue;
    const displaces = ([other, was]) => other !== dialog && !other.answered && overlap(was, box);
    if ([...dialogs].some(displaces)) dialog.setAttribute('data-changed', '');
  }
}

const placeOf = (element) => (element ? `${placeOf(element.parentElement)} ${element.id}` : '');

function show(html) {
  const page = new DOMParser().parseFromString(html, 'text/html');
  const main = document.querySelector('main');
  const focused = document.activeElement;
  const box = document.querySelector(':popover-open');
  const twin = box && page.getElementById(box.id);
  // An open box outlives the button that opened it: it waits outside the part that is patched until it is closed.
  if (box && main.contains(box) && placeOf(box) !== placeOf(twin)) document.body.append(box);
  if (box && !main.contains(box)) twin?.remove();
  localise(page);
  document.title = page.title;
  guarded(() => patch(main, page.querySelector('main')));
  if (box?.isConnected && !box.matches(':popover-open')) box.showPopover();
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

function noticeOf({ ok, text }) {
  const notice = Object.assign(document.createElement('p'), { textContent: text });
  notice.className = `notice outcome ${ok ? 'tone-working' : 'tone-stuck'}`;
  if (!ok) notice.role = 'alert';
  notice.addEventListener('click', () => notice.remove());
  if (ok) setTimeout(() => notice.remove(), FLASH_MS);
  return notice;
}

async function post(form) {
  try {
    const body = new URLSearchParams(new FormData(form));
    const response = await fetch(form.action, { method: 'POST', body, headers: { Accept: 'application/json' } });
    const reply = await response.json();
    return reply.error ? { ok: false, text: reply.error.message } : reply;
  } catch {
    return { ok: false, text: 'No answer came from the tracker. Check the activity before trying again.' };
  }
}

async function send(form) {
  const box = form.closest('[popover]');
  form.setAttribute('aria-busy', 'true');
  const reply = await post(form);
  form.removeAttribute('aria-busy');
  // The server asks on a page of its own.
  if (reply.confirm) return form.submit();
  settle(form);
  for (const old of all('.outcome')) old.remove();
  if (!reply.ok && box?.matches(':popover-open')) form.lastElementChild.before(noticeOf(reply));
  else document.getElementById('flash').append(noticeOf(reply));
  if (reply.ok) {
    form.reset();
    if (box) sessionStorage.removeItem(box.id);
    box?.hidePopover();
    Object.assign(form.closest('.dialog') ?? {}, { answered: true });
  }
  await refresh();
}

document.addEventListener('submit', (event) => {
  const form = event.target;
  if (form.matches('.account')) sessionStorage.clear();
  if (!form.hasAttribute('data-action')) return;
  event.preventDefault();
  if (!form.matches('[aria-busy], [data-settling]')) void send(form);
});

document.addEventListener('click', ({ target }) => {
  if (target.matches('[data-reveal]')) guarded(() => target.closest('.dialog').removeAttribute('data-changed'));
});

document.addEventListener('input', ({ target }) => {
  // A message is kept until it is sent, through a reload too.
  if (target.matches('[popover] textarea')) sessionStorage.setItem(target.closest('[popover]').id, target.value);
  if (target.matches('fieldset > input')) target.parentElement.querySelector('[type=radio][value=""]')?.click();
});

document.addEventListener(
  'beforetoggle',
  ({ target: box, newState }) => {
    if (!box.popover) return;
    const words = box.querySelector('textarea');
    if (newState === 'open' && words && !words.value) words.value = sessionStorage.getItem(box.id) ?? '';
    if (newState === 'open' || box.closest('main')) return;
    setTimeout(() => {
      if (box.matches(':popover-open')) return;
      box.remove();
      void refresh();
    });
  },
  true,
);

// A popover is not modal, so Tab would otherwise go on to the buttons behind it.
document.addEventListener('keydown', (event) => {
  const box = document.querySelector(':popover-open');
  if (event.key !== 'Tab' || !box) return;
  const stops = all('button, select, textarea, input:not([type=hidden])', box);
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
