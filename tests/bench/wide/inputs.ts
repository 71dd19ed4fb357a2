/** Seeded files of any size. Each function writes under `folder`, and gives the path. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { packageRoot } from '../../../bot/package-root.ts';
import { runSkill } from '../../../bot/workbench/testing/index.ts';
import reportFormat from '../../../skills/docs/report_format/skill.ts';

const WORDS = `invoice customer release region budget meeting supplier contract server holiday payment report shipment
  review quarter training security laptop expense forecast warehouse discount renewal incident backlog`.split(/\s+/);
const FONT = join(packageRoot(), 'node_modules/pdfmake/fonts/Roboto/Roboto-Regular.ttf');

export const times = <T>(count: number, make: (at: number) => T) => Array.from({ length: count }, (_, at) => make(at));

export function inputsIn(folder: string, seed: number) {
  let state = seed;
  function below(limit: number) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  }
  const words = (count: number) => times(count, () => WORDS[below(WORDS.length)]).join(' ');
  const paragraph = () => times(5, () => `The ${words(11)} is ${below(1000)}.`).join(' ');
  const day = () => new Date(Date.UTC(2026, 0, 1 + below(365))).toISOString().slice(0, 10);
  const ticket = (at: number) => ({
    ...{ ticket: `T-${at}`, opened: day(), team: WORDS[below(12)], subject: words(2) },
    ...{ hours: below(90), cost: below(900_000) / 100 },
  });
  const sections = (count: number) => times(count, (at) => ({ heading: `Part ${at}`, text: times(6, paragraph) }));
  function save(name: string, content: string | Uint8Array) {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  }
  mkdirSync(folder, { recursive: true });

  return {
    words,
    ticket,
    table: (rows: number, name = 'tickets.csv') =>
      save(name, [Object.keys(ticket(0)), ...times(rows, (at) => Object.values(ticket(at)))].join('\n')),
    matrix: (columns: number) =>
      save('matrix.csv', times(200, (row) => times(columns, (at) => (row > 0 ? below(100) : `q${at}`))).join('\n')),
    notes: (lines: number) => save('notes.md', times(lines, () => `- ${day()} done: ${words(9)}`).join('\n')),
    markdown: (parts: number, name = 'handbook.md') =>
      save(name, times(parts, (at) => `## Part ${at}\n\n${times(6, paragraph).join('\n\n')}`).join('\n\n')),
    page: (parts: number) =>
      `<title>Handbook</title><article>${times(parts, (at) => `<h2>Part ${at}</h2><p>${times(6, paragraph).join('<p>')}`).join('')}`,
    /** About a page for each part. */
    async document(parts: number, format: 'pdf' | 'docx') {
      const { data, read } = await runSkill(reportFormat, { title: 'Handbook', sections: sections(parts), format });
      return save(`handbook.${format}`, await read(data.file));
    },
    async scan(lines: number) {
      const text = { text: times(lines, () => words(7)).join('\n'), font: 'Roboto', fontfile: FONT, dpi: 170 };
      return save('scan.png', await sharp({ text }).negate().png().toBuffer());
    },
    photo(at: number, width: number) {
      const raw = { width: 200, height: 150, channels: 3 } as const;
      const image = sharp(Buffer.from(times(200 * 150 * 3, () => below(256))), { raw }).resize(width);
      return image
        .jpeg()
        .toBuffer()
        .then(save.bind(null, `photo-${at}.jpg`));
    },
    bundle(commits: number) {
      const git = (args: string[], input?: string) => execFileSync('git', args, { cwd: folder, input, stdio: 'pipe' });
      const data = (text: string) => `data ${text.length}\n${text}\n`;
      const commit = (at: number) =>
        `commit refs/heads/main\ncommitter Dev <dev@example.com> ${Math.floor(Date.now() / 1000) - (commits - at) * 600} +0000\n` +
        `${data(`Fix ${words(4)}`)}M 644 inline ${words(1)}.txt\n${data(paragraph())}`;
      git(['init', '--bare', '--initial-branch=main', 'repository']);
      git(['-C', 'repository', 'fast-import'], times(commits, commit).join(''));
      git(['-C', 'repository', 'bundle', 'create', '../history.bundle', '--all']);
      return join(folder, 'history.bundle');
    },
    openApi(operations: number) {
      const parameters = [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }];
      const path = (at: number) => [
        `/things${at}/{id}`,
        { get: { operationId: `get${at}`, summary: `Gets the ${words(5)}.`, parameters, responses: {} } },
      ];
      const [info, servers] = [{ title: 'Things', version: '1' }, [{ url: 'https://things.example' }]];
      const paths = Object.fromEntries(times(operations, path));
      return save('api.json', JSON.stringify({ openapi: '3.1.0', info, servers, paths }));
    },
  };
}

export type Inputs = ReturnType<typeof inputsIn>;
