/** The look of each part in ../parts. */
export const PARTS = `
.card { background: var(--card); border: 1px solid var(--line); border-radius: 10px; min-width: 0; }
.card > header:has(.segments) { padding-block: 7px; }
.card > header {
  display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: 2px 16px;
  padding: 11px 16px; border-bottom: 1px solid var(--line);
}
.card > header > div { color: var(--soft); font-size: 12.5px; }
.body { display: grid; grid-template-columns: minmax(0, 1fr); gap: 10px; padding: 14px 16px; }
.empty { display: grid; gap: 6px; justify-items: center; padding: 28px 16px; text-align: center; color: var(--soft); }
.empty strong { color: var(--ink); font-weight: 600; }
.empty p { max-width: 70ch; text-wrap: balance; }
.empty pre { max-width: 100%; margin-top: 6px; text-align: left; }
.notice {
  padding: 10px 14px; border-radius: 10px; background: color-mix(in srgb, var(--fill) 13%, var(--card));
  border: 1px solid color-mix(in srgb, var(--fill) 40%, var(--card));
}
#flash { position: fixed; inset: auto 12px 16px; z-index: 2; margin: auto; width: fit-content; max-width: min(640px, 100vw - 24px); }
#flash .notice { box-shadow: 0 8px 28px #0003; }
#stale { position: sticky; top: 0; z-index: 2; border-radius: 0; text-align: center; }

.badge, .tag { display: inline-flex; align-items: center; gap: 6px; white-space: nowrap; font-size: 12px; font-weight: 550; }
.badge { padding: 2px 9px 2px 8px; border-radius: 99px; color: var(--tone); background: color-mix(in srgb, var(--fill) 14%, transparent); }
.badge::before, .dot { content: ""; display: inline-block; flex: none; width: 7px; height: 7px; border-radius: 50%; background: var(--fill); }
.tag { padding: 0 6px; border: 1px solid var(--line); border-radius: 5px; color: var(--soft); font-size: 11.5px; }
.tag.urgent { color: var(--stuck); border-color: currentColor; }
.legend { display: flex; flex-wrap: wrap; gap: 4px 16px; color: var(--soft); font-size: 12.5px; }
.legend li { display: flex; align-items: center; gap: 6px; }
.legend b { color: var(--ink); font-weight: 600; }

button, .button, input, select, textarea {
  font: inherit; font-size: 13px; color: inherit; background: var(--card);
  min-height: 31px; padding: 5px 11px; border: 1px solid var(--edge); border-radius: 7px;
}
input, select, textarea { width: 100%; min-width: 0; padding-inline: 8px; }
textarea { resize: vertical; }
select {
  appearance: none; padding-right: 24px; text-overflow: ellipsis; background-repeat: no-repeat; background-size: 4px 4px;
  background-image: linear-gradient(45deg, #0000 50%, var(--soft) 50%), linear-gradient(135deg, var(--soft) 50%, #0000 50%);
  background-position: right 14px top 52%, right 10px top 52%;
}
button, .button { display: inline-flex; align-items: center; justify-content: center; font-weight: 550; white-space: nowrap; cursor: pointer; }
button:hover, .button:hover { background: var(--well); text-decoration: none; }
button.primary { background: var(--accent); border-color: var(--accent); color: var(--on-accent); }
button.danger { background: var(--stuck); border-color: var(--stuck); color: var(--on-accent); }
button.primary:hover, button.danger:hover { filter: brightness(1.1); }
button.plain { border-color: transparent; background: none; color: var(--soft); padding-inline: 6px; font-size: 12.5px; }
form[aria-busy] button { opacity: 0.55; cursor: progress; }
label { display: grid; gap: 4px; color: var(--soft); font-size: 12.5px; }
label > * { color: var(--ink); }
.fields { display: grid; grid-template-columns: repeat(auto-fit, minmax(112px, 1fr)); gap: 10px; align-items: end; }
.controls { display: flex; flex-wrap: wrap; gap: 6px; }
.segments { display: inline-flex; padding: 2px; border: 1px solid var(--line); border-radius: 8px; background: var(--well); }
.segments a { padding: 3px 10px; border-radius: 6px; color: var(--soft); font-size: 12.5px; font-weight: 550; white-space: nowrap; }
.segments a[aria-current] { background: var(--card); color: var(--ink); box-shadow: 0 0 0 1px var(--line); }
[popover] {
  margin: 16vh auto auto; width: min(440px, calc(100vw - 24px)); padding: 4px; color: inherit; background: var(--card);
  border: 1px solid var(--edge); border-radius: 12px; box-shadow: 0 16px 48px #0004;
}
main:has(:popover-open) { pointer-events: none; }
[popover] { pointer-events: auto; }
[popover]::backdrop { background: #0b0e1466; }
[popover] h3 { font-size: 16px; }
[popover] .controls { justify-content: end; margin-top: 4px; }

.items > li { padding: 10px 16px; display: grid; grid-template-columns: minmax(0, 1fr); gap: 3px; }
.items > li + li { border-top: 1px solid var(--line); }
.between { display: flex; align-items: baseline; justify-content: space-between; gap: 12px; }
.call { display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: 10px 24px; align-items: center; padding: 13px 16px 13px 19px; position: relative; }
.call::before { content: ""; position: absolute; inset: 12px auto 12px 7px; width: 3px; border-radius: 3px; background: var(--fill); }
.call + .call { border-top: 1px solid var(--line); }
.call > div:first-child { display: grid; grid-template-columns: minmax(0, 1fr); gap: 3px; }
.call .name { font-size: 15px; }
.lede { font-size: 16px; font-weight: 550; }
.verdict { border-top: 3px solid var(--fill); }
.items p:empty, .call p:empty { display: none; }
.counts { display: flex; justify-content: space-between; gap: 12px; padding: 12px 16px; }
.counts dt { color: var(--soft); font-size: 12.5px; }
.counts dd { font-size: 18px; font-weight: 600; }
.facts { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 7px 18px; align-items: baseline; }
.facts dt { color: var(--soft); }
.evidence { display: grid; gap: 2px; white-space: pre-wrap; }
.evidence, pre { padding: 8px 12px; border-radius: 7px; background: var(--well); font: 12px/1.5 var(--mono); }
pre { white-space: pre-wrap; }
.terminal {
  display: flex; flex-direction: column-reverse; max-height: 460px; overflow: auto;
  background: #0c0f14; color: #d5dae3; color-scheme: dark;
}
.terminal:last-child { border-radius: 0 0 9px 9px; }
.terminal pre { padding: 12px 16px; background: none; }
.screen pre { white-space: pre; overflow-wrap: normal; width: max-content; }
summary { cursor: pointer; color: var(--accent); font-size: 12.5px; width: fit-content; }
details[open] > summary { margin-bottom: 6px; }

table { width: 100%; border-collapse: collapse; table-layout: fixed; }
th, td { padding: 8px; text-align: left; vertical-align: baseline; }
th { color: var(--soft); font-size: 12px; font-weight: 500; padding-block: 6px; }
tr > :first-child { padding-left: 16px; }
tr > :last-child { padding-right: 16px; }
tbody tr { border-top: 1px solid var(--line); }
tbody tr:hover { background: color-mix(in srgb, var(--well) 55%, transparent); }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.clip { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.clamp { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden; }
.unbroken { white-space: nowrap; }
.w-s { width: 88px; } .w-t { width: 136px; } .w-m { width: 172px; } .w-l { width: 190px; }
.scrolls { overflow-x: auto; }
.scrolls table { table-layout: auto; white-space: nowrap; }

.figures { display: grid; grid-template-columns: repeat(6, minmax(0, 1fr)); gap: 12px; }
.figures > div { padding: 12px 14px; }
.figures dt, .figures dd + dd { color: var(--soft); font-size: 12.5px; }
.figures dt + dd { font-size: 24px; font-weight: 620; letter-spacing: -0.02em; }
svg rect.mark { fill: var(--fill); }
svg rect.track { fill: var(--well); }
svg line { stroke: var(--line); }
.strip, .meter, .columns { display: block; width: 100%; }
.strip { height: 28px; border-radius: 6px; }
.meter { height: 8px; border-radius: 4px; }
.columns { height: 170px; overflow: visible; }
.plot { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 6px 10px; }
.axis { display: flex; justify-content: space-between; color: var(--soft); font-size: 11.5px; white-space: nowrap; }
.axis.up { flex-direction: column; text-align: right; margin-block: -8px; }
.plot .axis:not(.up) { grid-column: 2; }
.bars { display: grid; grid-template-columns: max-content minmax(0, 1fr) max-content; gap: 9px 14px; align-items: center; }

@supports selector(::details-content) {
  @media (min-width: 701px) {
    .on-phones > summary { display: none; }
    .on-phones::details-content { content-visibility: visible; }
  }
}
@media (max-width: 1000px) {
  .figures { grid-template-columns: repeat(3, minmax(0, 1fr)); }
}
@media (max-width: 860px) {
  .call { grid-template-columns: minmax(0, 1fr); }
  .folds thead { display: none; }
  .folds, .folds tbody { display: block; }
  .folds tr { display: flex; flex-wrap: wrap; align-items: center; gap: 3px 8px; padding: 10px 16px; }
  .folds tr { position: relative; }
  .folds a.name::after { content: ""; position: absolute; inset: 0; }
  .folds tr:first-child { border-top: 0; }
  .folds tr > td { padding: 0; }
  .folds td:first-child { flex: 1 1 0; min-width: 30%; }
  .folds td.whole { flex: 1 0 100%; min-width: 0; }
  .folds td:empty { display: none; }
  .folds td.lasted::before { content: "· for "; }
  .folds td.last { margin-left: auto; }
}
@media (max-width: 700px) {
  button, .button, input, select, textarea { min-height: 42px; }
  input, select, textarea { font-size: 16px; }
  .segments a { padding: 8px 12px; }
  summary { padding-block: 6px; }
  .on-phones > summary { font-size: 14px; }
  .controls > * { flex: 1 1 auto; }
  .controls > form > button { width: 100%; }
  .figures { grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 8px; }
  .facts { column-gap: 12px; }
  #filters { grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 8px; }
  #filters button { grid-column: 1 / -1; }
  .legend { column-gap: 12px; }
  .terminal pre { font-size: 11px; }
}
`;
