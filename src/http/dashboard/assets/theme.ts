/** Colours, type and the page's frame. A `tone-*` class sets the colour that the parts inside it use. */
export const THEME = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f6f7f9, #0e1116);
  --card: light-dark(#ffffff, #161a21);
  --well: light-dark(#f1f3f6, #1d222b);
  --line: light-dark(#e2e5ea, #272d38);
  --edge: light-dark(#c9ced7, #3b4352);
  --ink: light-dark(#171b22, #e7eaf0);
  --soft: light-dark(#59626f, #9aa4b4);
  --accent: light-dark(#2f55d4, #8ea8ff);
  --on-accent: light-dark(#ffffff, #0e1116);
  --working: light-dark(#157347, #56c991);
  --idle: light-dark(#5c6779, #9aa6b8);
  --blocked: light-dark(#935b00, #e9b44c);
  --stuck: light-dark(#c22f2f, #ff8580);
  --error_loop: light-dark(#9333b8, #d79bf5);
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
  --tone: var(--idle);
  --fill: light-dark(#b7bfcc, #566173);
}
.tone-working { --tone: var(--working); --fill: light-dark(#4db683, #3a9e6e); }
.tone-idle { --tone: var(--idle); --fill: light-dark(#b7bfcc, #566173); }
.tone-blocked { --tone: var(--blocked); --fill: light-dark(#eeb241, #d19e37); }
.tone-stuck { --tone: var(--stuck); --fill: light-dark(#e5605c, #e0635e); }
.tone-error_loop { --tone: var(--error_loop); --fill: light-dark(#b673d6, #a96fd0); }
.tone-info { --tone: var(--accent); --fill: light-dark(#6d8be8, #6583e0); }

* { box-sizing: border-box; margin: 0; }
[hidden] { display: none !important; }
body {
  background: var(--page); color: var(--ink); overflow-wrap: anywhere; -webkit-text-size-adjust: 100%;
  font: 14px/1.45 Inter, system-ui, -apple-system, "Segoe UI", sans-serif;
}
h1 { font-size: 22px; line-height: 1.25; font-weight: 650; letter-spacing: -0.015em; }
h2, h3 { font-size: 14px; font-weight: 600; }
a { color: inherit; text-decoration: none; }
a:hover { text-decoration: underline; }
a.link, .empty a { color: var(--accent); }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; border-radius: 4px; }
code, pre { font: 12px/1.5 var(--mono); font-variant-ligatures: none; }
ul, ol { padding: 0; list-style: none; }
time { white-space: nowrap; font-variant-numeric: tabular-nums; }
.soft { color: var(--soft); }
.small { font-size: 12.5px; }
.dotted > * + *::before { content: " · "; }
.name { font-weight: 600; }
.lines { white-space: pre-wrap; }
.urgent { color: var(--stuck); }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
.skip { position: absolute; left: 8px; top: -48px; z-index: 3; padding: 8px 12px; background: var(--card); }
.skip:focus { top: 8px; }

.top { background: var(--card); border-bottom: 1px solid var(--line); }
.top > div, main { max-width: 1200px; margin: 0 auto; padding: 0 24px; }
.top > div { display: flex; align-items: center; gap: 24px; min-height: 50px; white-space: nowrap; }
.brand { display: flex; align-items: center; gap: 9px; font-weight: 650; letter-spacing: -0.01em; }
.top nav { display: flex; gap: 4px; align-self: stretch; flex: 1; }
.top nav a { display: flex; align-items: center; padding: 0 10px; color: var(--soft); font-weight: 500; outline-offset: -4px; }
.top nav a:hover { color: var(--ink); text-decoration: none; }
.top nav a[aria-current] { color: var(--ink); box-shadow: 0 1px 0 var(--accent), inset 0 -1px 0 var(--accent); }
.account { display: flex; align-items: center; gap: 12px; color: var(--soft); font-size: 12.5px; }
main { padding-block: 24px 56px; outline: none; }
main, .stack { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; align-content: start; }
.heading { display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: 10px 24px; }
.row { display: flex; flex-wrap: wrap; align-items: center; gap: 6px 10px; min-width: 0; }
.split, .halves { display: grid; gap: 16px; align-items: start; }
.split { grid-template-columns: minmax(0, 1.75fr) minmax(0, 1fr); }
.halves { grid-template-columns: repeat(2, minmax(0, 1fr)); align-items: stretch; }
.narrow { width: 100%; max-width: 400px; margin: 9vh auto 0; }

@media (max-width: 860px) {
  .split, .halves { grid-template-columns: minmax(0, 1fr); }
}
@media (max-width: 700px) {
  h1 { font-size: 20px; }
  .top > div { flex-wrap: wrap; gap: 0; padding: 6px 14px 0; justify-content: space-between; }
  .brand { min-height: 40px; }
  .top nav { order: 1; flex: 1 0 100%; height: 42px; gap: 0; }
  .top nav a { flex: 1; justify-content: center; padding: 0 4px; }
  main { padding: 16px 12px 40px; gap: 12px; }
}
`;
