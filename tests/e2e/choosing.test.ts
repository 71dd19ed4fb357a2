import { DateTime } from 'luxon';
import { describe, expect, test } from 'vitest';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { conceptEmbedder } from '../planner/router/catalog.ts';
import { probeBot, sharedProbeBot } from '../support/bot.ts';
import { serve } from '../support/loopback-server.ts';
import { probe } from '../support/probes.ts';

const booking = {
  type: 'object',
  properties: {
    room: { type: 'string', enum: ['north-hall', 'south-hall'] },
    seats: { type: 'integer', minimum: 1 },
    day: { type: 'string', format: 'date' },
    catering: { type: 'boolean', default: false },
  },
  required: ['room', 'seats', 'day'],
};
const files = {
  'skills/office/availability/skill.yaml': probe('Checks whether a meeting room is free.', {
    input: booking,
    aliases: { seats: ['people'] },
  }),
  'skills/office/papers/skill.yaml': probe('Finds papers.', {
    patterns: [String.raw`^find (?!my )(?<kind>\w+) papers`],
    input: {
      type: 'object',
      properties: {
        kind: { type: 'string', enum: ['contract', 'invoice'] },
        city: { type: 'string', pattern: String.raw`^(?:\w+ ?)+$` },
        year: { type: 'integer' },
      },
      additionalProperties: false,
    },
  }),
  'skills/office/tell/skill.yaml': probe('Passes word on.', {
    patterns: [String.raw`^tell (?<text>(?:\w+ ?)+)$`],
    input: { type: 'object', properties: { text: { type: 'string' } } },
  }),
  'skills/office/salary/skill.yaml': probe('Looks up a salary.', { private_output: true }),
  'skills/office/sketch/skill.yaml': probe('Draws a chart.'),
  'skills/office/archive/skill.yaml': probe('Clears out stale tickets.', { effect: 'reversible' }),
  'skills/office/purge/skill.yaml': probe('Clears out stale tickets.', { effect: 'irreversible' }),
};

const call = (skill: string, input = {}) => ({ calls: [{ skill, input }] });
const namesIn = (request) => request.tools.map(({ name }) => name);

describe.each(['chat', 'responses'])('with a model that speaks %s', async (protocol) => {
  let turns = [];
  const bot = await sharedProbeBot({
    files,
    env: { SKILLHAND_MODEL_PROTOCOL: protocol, SKILLHAND_MODEL_CONTEXT_TOKENS: '4096' },
    model: () => turns.shift() ?? { text: 'Done.' },
  });

  async function chat(text: string, script: unknown[], place = {}) {
    turns = script;
    const from = bot.model.requests.length;
    const outcome = await bot.chat(text, place);
    return { ...outcome, requests: bot.model.requests.slice(from) };
  }

  test('each intent has its skill on offer, and an unrelated skill is one search away', async () => {
    const { requests, id } = await chat('check the meeting room and then read the gauge', [
      call('search_skills', { query: 'draw a chart' }),
      call('sketch'),
    ]);
    expect(requests[0].protocol).toBe(protocol);
    expect(namesIn(requests[0])).toEqual(expect.arrayContaining(['office_availability', 'probe_read']));
    expect(namesIn(requests[0])).not.toContain('office_sketch');
    expect(namesIn(requests[1])).toContain('office_sketch');
    expect(bot.calls(id)).toEqual(['run sketch']);
  });

  test('slips are repaired without a further completion, each on record, with dates in the requester’s zone', async () => {
    const tomorrow = () => DateTime.now().setZone('America/New_York').plus({ days: 1 }).toISODate();
    const before = tomorrow();
    const { requests, rounds, id } = await chat('is the meeting room free tomorrow', [
      call('availability', { Room: 'NORTH_HALL', people: '5', day: 'tomorrow' }),
    ]);
    const [{ input }] = bot.ledger(id);
    expect(input).toMatchObject({ room: 'north-hall', seats: 5, catering: false });
    expect([before, tomorrow()]).toContain(input.day);
    expect(rounds[0].nominations[0].repairs.map(({ kind }) => kind).sort()).toEqual(
      ['alias', 'date', 'default', 'enum', 'name', 'type'].sort(),
    );
    expect(requests).toHaveLength(2);
  });

  test('what cannot be repaired goes back to the model, then to a form, and nothing is invented', async () => {
    const unclear = call('availability', { room: 'north-hall', seats: 'several', day: '2031-03-04' });
    const { requests, id } = await chat('is the meeting room free', [unclear, unclear, unclear]);
    expect(requests).toHaveLength(3);
    expect(requests[1].results[0]).toMatch(/seats must be .* make it again/);
    expect(bot.calls(id)).toEqual([]);

    await bot.press(id, 'Open the form');
    await bot.slack.submit({ view: bot.slack.modal(), values: { seats: '7' } });
    await bot.finished(id);
    expect(bot.ledger(id)[0].input).toMatchObject({ room: 'north-hall', seats: 7, day: '2031-03-04' });
  });

  test('a large result arrives as a summary, and the model can read what that left out', async () => {
    const { requests } = await chat('read the gauge', [
      call('probe_read', { bulk: 50_000 }),
      call('read_result', { step: 'read', path: 'big', offset: 49_995 }),
    ]);
    expect(requests[1].results[0]).toMatch(/^.{2000,6000}… \d+ more characters, from offset \d+"}}}$/);
    expect(JSON.parse(requests[2].results[1])).toEqual({ step: 'read', data: 'xxxxx' });
  });

  test('a long thread keeps its first and latest turns, each one whole', async () => {
    const say = (turn: number) => `remark-${turn} ${'and so on '.repeat(150)}`;
    const { threadTs } = await chat(say(0), [{ text: 'noted-0' }]);
    for (const turn of [1, 2, 3, 4, 5, 6, 7, 8, 9]) await chat(say(turn), [{ text: `noted-${turn}` }], { threadTs });
    const { requests, status } = await chat('what did I say', [], { threadTs });

    const sent = JSON.stringify(requests[0].messages);
    const turnsOf = (word: string) => [...sent.matchAll(new RegExp(`${word}-(\\d)`, 'g'))].map(([, turn]) => turn);
    expect(turnsOf('remark')).toEqual(turnsOf('noted'));
    expect(turnsOf('remark')).toEqual(expect.arrayContaining(['0', '9']));
    expect(turnsOf('remark')).not.toContain('1');
    expect(status).toBe('completed');
  });

  test('a private result stays from the model in every later turn, also where a step repeated it', async () => {
    const from = bot.model.requests.length;
    const { threadTs } = await chat('look up the salary', [call('salary', { bulk: 9 })]);
    const passed = await chat('pass it on', [call('probe_read', { copy: '{{ steps.earlier_1_1.output.big }}' })], {
      threadTs,
    });
    await chat('thanks', [], { threadTs });
    expect(passed.output).toEqual({ copy: 'xxxxxxxxx' });
    expect(JSON.stringify(bot.model.requests.slice(from))).not.toContain('xxxxxxxxx');
  });
});

describe('without a model', async () => {
  const bot = await sharedProbeBot({ files });

  test('a request that no skill fits gets the nearest things that the bot can do', async () => {
    const { reply, id, status } = await bot.chat('order new carpets and a sofa for the hall by the lifts on our floor');
    expect(reply).toMatch(/no skill for that[\s\S]*office\.availability/);
    expect(status).toBe('failed');
    expect(bot.calls(id)).toEqual([]);
  });

  test('two close skills with different effects lead to a question', async () => {
    const { reply, id } = await bot.chat('clear out stale tickets');
    expect(reply).toMatch(/If you mean office\.purge[\s\S]*office\.archive/);
    await bot.reply(id, 'purge');
    expect(bot.calls(id)).toEqual([]);
    await bot.press(id, 'Approve');
    expect(bot.calls(id)).toEqual(['run purge']);
  });

  test.each(['hi', 'Hello there!', 'what can you do for me?', '你可以做什么？', 'hey, how can you help?'])(
    '"%s" gets help',
    async (text) => {
      const { ts } = await bot.ask(text);
      const isHelp = (it) => it.thread_ts === ts && /Here is what you can ask for|你可以让我做的事/.test(textOf(it));
      expect(textOf(await bot.slack.waitFor(() => bot.slack.workspace.messages.find(isHelp)))).toContain(
        'office.papers',
      );
    },
  );

  test('a reading runs on one click, and its answer says what was left out', async () => {
    const { id, status } = await bot.chat('find contract papers from Lisbon');
    expect([status, bot.calls(id)]).toEqual(['waiting', []]);
    await bot.press(id, 'Run it');
    expect((await bot.finished(id)).reply).toContain('did not understand “from Lisbon”');
    expect(bot.ledger(id)[0].input).toEqual({ kind: 'contract' });
  });

  test('its form is prefilled, and what is cleared there is gone', async () => {
    const { id } = await bot.chat('find contract papers from Lisbon year=2020');
    await bot.press(id, 'Open the form');
    await bot.slack.submit({ view: bot.slack.modal(), values: { city: 'Lisbon', year: '' } });
    await bot.finished(id);
    expect(bot.ledger(id)[0].input).toEqual({ kind: 'contract', city: 'Lisbon' });
  });

  test('a reply corrects it, and a no ends it', async () => {
    const [first, second] = [
      await bot.chat('find invoice papers quickly'),
      await bot.chat('find invoice papers later'),
    ];
    await bot.reply(first.id, 'city=Porto');
    await bot.reply(second.id, 'no');
    expect(bot.ledger(first.id)[0].input).toEqual({ kind: 'invoice', city: 'Porto' });
    expect([(await bot.finished(second.id)).status, bot.calls(second.id)]).toEqual(['cancelled', []]);
  });

  test('a word that is not the option is asked about', async () => {
    const { id, status, reply } = await bot.chat('find contact papers');
    expect(reply).toContain('needs kind (one of contract, invoice)');
    expect([status, bot.calls(id)]).toEqual(['waiting', []]);
    await bot.reply(id, 'invoice');
    expect(bot.ledger(id)[0].input).toEqual({ kind: 'invoice' });
  });

  test('each repair shows on the receipt, of a request in words and of a command', async () => {
    const { id } = await bot.chat('office.papers kind=CONTRACT ctiy=Porto year=2020');
    const named = await bot.command('/skill run office.papers kind=CONTRACT ctiy=Porto year=2020');
    await bot.finished(named);
    for (const run of [id, named]) {
      expect(textOf(await bot.message(run, 'receipt'))).toContain(
        'I read “ctiy” as “city”, kind “CONTRACT” as “contract”.',
      );
    }
  });

  test('a pattern that backtracks stalls nothing, be it a skill’s or a parameter’s', async () => {
    const sentence = 'everyone on the second floor that the lifts are working again today?';
    const [told, coded] = [await bot.chat(`tell ${sentence}`), await bot.chat(`office.papers city="${sentence}"`)];
    expect(bot.ledger(told.id).map(({ input }) => input.text)).not.toContain(sentence);
    expect(coded).toMatchObject({ status: 'failed', reply: expect.stringContaining('took too long') });
    expect((await bot.chat('ping db1')).status).toBe('completed');
  });
});

test('with embeddings, Chinese finds an English skill, and a restart embeds no skill again', async () => {
  const embedder = conceptEmbedder();
  const endpoint = await serve(async ({ body }, response) => {
    const vectors = await embedder.embed(JSON.parse(body).input, 'request');
    const data = vectors.map((vector, index) => ({
      index,
      embedding: [...vector].map((value, axis) => (axis < 3 ? 3 * value : value)),
    }));
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ data }));
  });
  const env = { SKILLHAND_EMBEDDINGS: 'endpoint', SKILLHAND_EMBEDDINGS_URL: endpoint.url };
  const bot = await probeBot({
    files: Object.fromEntries(Object.entries(files).filter(([path]) => !/papers|tell/.test(path))),
    env,
  });

  const first = await bot.chat('做个图表');
  await bot.press(first.id, 'Run it');
  await bot.restart();
  const second = await bot.chat('做个图表');
  await bot.press(second.id, 'Run it');
  expect([first, second].map(({ id }) => bot.calls(id))).toEqual([['run sketch'], ['run sketch']]);
  expect(second.shortlist.method).toBe('hybrid');
  expect(embedder.embedded('request').filter((text) => text.includes('Draws a chart'))).toHaveLength(1);
});
