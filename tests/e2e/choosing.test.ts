import { DateTime } from 'luxon';
import { describe, expect, test } from 'vitest';
import { textOf } from '../../bot/fake-slack/index.ts';
import { conceptEmbedder } from '../router/catalog.ts';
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
    const rows = Array.from({ length: 150 }, (_, row) => ({ reading: `level-${row}` }));
    const { requests } = await chat('read the gauge', [
      call('probe_read', { bulk: 50_000 }),
      call('probe_hasty', { data: { rows } }),
      call('read_result', { step: 'hasty', path: 'rows[120]' }),
    ]);
    expect(requests[1].results[0].length).toBeLessThan(2_000);
    expect(requests[2].results[1]).not.toContain('level-120');
    expect(requests[3].results[2]).toContain('level-120');
  });

  test('a long thread loses its oldest turns, each one whole', async () => {
    const say = (turn: number) => `remark-${turn} ${'and so on '.repeat(150)}`;
    const { threadTs } = await chat(say(0), [{ text: 'noted-0' }]);
    for (const turn of [1, 2, 3, 4, 5]) await chat(say(turn), [{ text: `noted-${turn}` }], { threadTs });
    const { requests, status } = await chat('what did I say', [], { threadTs });

    const sent = JSON.stringify(requests[0].messages);
    const turnsOf = (word: string) => [...sent.matchAll(new RegExp(`${word}-(\\d)`, 'g'))].map(([, turn]) => turn);
    expect(turnsOf('remark')).toEqual(turnsOf('noted'));
    expect(turnsOf('remark')).toContain('5');
    expect(turnsOf('remark')).not.toContain('0');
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

  test('a claim of work that no skill did is shown as such', async () => {
    const { id } = await chat('read the gauge', [{ text: 'I have read it.' }]);
    expect(textOf(await bot.message(id, 'answer'))).toMatch(/No skill ran. The nearest are .*probe\.read/);
  });
});

describe('without a model', async () => {
  const bot = await sharedProbeBot({ files });

  test('a request that no skill fits gets the nearest things that the bot can do', async () => {
    const { reply, id } = await bot.chat('order new carpets and a sofa for the hall by the lifts on our floor');
    expect(reply).toMatch(/no skill for that[\s\S]*office\.availability/);
    expect(bot.calls(id)).toEqual([]);
  });

  test('two close skills with different effects lead to a question', async () => {
    const { reply, id } = await bot.chat('clear out stale tickets');
    expect(reply).toMatch(/Which do you mean\?[\s\S]*office\.archive[\s\S]*office\.purge/);
    await bot.reply(id, 'purge');
    expect(bot.calls(id)).toEqual([]);
    await bot.press(id, 'Approve');
    expect(bot.calls(id)).toEqual(['run purge']);
  });
});

test('with embeddings, Chinese finds an English skill, and a restart embeds no skill again', async () => {
  const embedder = conceptEmbedder();
  const endpoint = await serve(async ({ body }, response) => {
    const vectors = await embedder.embed(JSON.parse(body).input, 'request');
    const data = vectors.map((vector, index) => ({ index, embedding: [...vector] }));
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ data }));
  });
  const env = { SKILLHAND_EMBEDDINGS: 'endpoint', SKILLHAND_EMBEDDINGS_URL: endpoint.url };
  const bot = await probeBot({ files, env });

  const first = await bot.chat('做个图表');
  await bot.restart();
  const second = await bot.chat('做个图表');
  expect([first, second].map(({ id }) => bot.calls(id))).toEqual([['run sketch'], ['run sketch']]);
  expect(second.shortlist.method).toBe('hybrid');
  expect(embedder.embedded('request').filter((text) => text.includes('Draws a chart'))).toHaveLength(1);
});
