export const COLOURS = {
  ink: '#1c2333',
  soft: '#5d667a',
  line: '#e3e6ee',
  tint: '#f5f6fa',
  accent: '#3b5bdb',
  warning: '#fff4d6',
};

const VARIABLES = Object.entries(COLOURS).map(([name, colour]) => `--${name}: ${colour};`);

export const STYLE = `
:root { ${VARIABLES.join(' ')} }
* { box-sizing: border-box; }
body {
  margin: 0; padding: 40px 16px; background: #eef0f6; color: var(--ink); overflow-wrap: break-word;
  font: 15.5px/1.6 system-ui, -apple-system, "Segoe UI", "Noto Sans", "PingFang SC", "Microsoft YaHei", sans-serif;
}
main {
  max-width: 900px; margin: auto; padding: 48px 56px 56px; background: #fff; border-radius: 12px;
  border-top: 5px solid var(--accent); box-shadow: 0 1px 2px #1c233314, 0 12px 32px #1c23330f;
}
h1 { margin: 0; font-size: 32px; line-height: 1.2; letter-spacing: -0.02em; }
header p { margin: 8px 0 0; color: var(--soft); font-size: 17px; }
h2 { margin: 40px 0 14px; padding-bottom: 8px; border-bottom: 1px solid var(--line); font-size: 19px; }
h3, h4, h5, h6 { margin: 24px 0 8px; font-size: 16px; }
header { margin-bottom: 24px; }
aside { padding: 12px 18px; background: var(--warning); border-radius: 10px; }
aside p { margin: 2px 0; }
a { color: var(--accent); overflow-wrap: anywhere; }
code, pre { padding: 1px 5px; background: var(--tint); border-radius: 5px; font: 13.5px/1.5 ui-monospace, Menlo, Consolas, monospace; }
pre { padding: 12px 16px; white-space: pre-wrap; }
blockquote { margin: 0 0 12px; padding-left: 14px; border-left: 3px solid var(--line); color: var(--soft); }
hr { margin: 24px 0; border: 0; border-top: 1px solid var(--line); }
p, li, td { white-space: pre-wrap; }
p { margin: 0 0 12px; }
ul, ol { margin: 0 0 12px; padding-left: 22px; }
li { margin: 5px 0; }
li::marker { color: var(--accent); }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(130px, 1fr)); gap: 12px; margin: 24px 0; }
dl div { padding: 14px 18px; background: var(--tint); border-radius: 10px; }
dt { color: var(--soft); font-size: 13px; }
dd { margin: 0; font-size: 26px; font-weight: 650; line-height: 1.3; }
.table { margin: 16px 0; overflow-x: auto; border: 1px solid var(--line); border-radius: 10px; }
table { width: 100%; border-collapse: collapse; font-size: 14px; }
th, td { padding: 8px 14px; text-align: left; vertical-align: top; }
th { background: var(--tint); color: var(--soft); font-size: 13px; font-weight: 600; }
td { border-top: 1px solid var(--line); }
.short, .number { white-space: pre; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
figure { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(320px, 100%), 1fr)); gap: 14px; margin: 16px 0; }
img { max-width: 100%; align-self: start; border: 1px solid var(--line); border-radius: 10px; }
@media (max-width: 640px) {
  body { padding: 0; }
  main { padding: 28px 20px; border-radius: 0; }
  h1 { font-size: 26px; }
}
@media print {
  body { padding: 0; background: none; }
  main { padding: 0; border: 0; box-shadow: none; }
  h2 { break-after: avoid; }
  tr, img, dl { break-inside: avoid; }
  .table { overflow: visible; }
}
`;
