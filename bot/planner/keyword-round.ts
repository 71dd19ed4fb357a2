import type { Input } from '../catalog/registry/json-schema.ts';
import { Line, list, say, type Words } from '../language/line.ts';
import { byFollowUp, previousCall } from './follow-up.ts';
import { blankChoice } from './keyword-choice.ts';
import { takesFiles } from './keyword-files.ts';
import type { RoundDraft } from './model-round.ts';
import { shortName } from './names.ts';
import { firstSentence, introduce, nearestTools } from './neighbours.ts';
import type { Brief, Reading, Reply, Tool } from './planner.ts';
import { readAs, readRequest } from './read-request.ts';
import { describeReading, isWhole, quoted, readingOf } from './reading.ts';
import { asksForHelp, isGreeting, isThanks, isYes } from './stock-phrases.ts';

const MAX_LISTED = 45;

/**
 * Plans a single request without a model. It runs only what accounts for every word and every attached file.
 * Otherwise it shows its reading, and asks.
 */
export async function keywordRound(brief: Brief, whyNoModel: Words): Promise<RoundDraft> {
  const shown = brief.rounds.at(-1)?.reading;
  const tool = shown && brief.tools.get(shown.tool);
  const reply = brief.replies[brief.rounds.length - 1];
  if (shown && !tool) return { failure: say('reading.withdrawn', { skill: shown.tool }) };
  if (shown && tool && reply) {
    const isAccepted = !reply.values && reply.files.length === 0 && isYes(reply.text);
    if (!isAccepted) return decide(brief, await corrected(brief, shown, tool, reply), whyNoModel);
    const left = shown.unread.length > 0 ? say('reading.confirmed', { words: quoted(shown.unread) }) : '';
    return run(shown, whyNoModel, left);
  }

  const reading = readRequest(brief, previousCall(brief));
  if (reading && isWhole(reading)) return decide(brief, reading, whyNoModel);
  if (brief.files.length === 0 && (asksForHelp(brief.text) || isGreeting(brief.text)))
    return { answer: abilities(brief), note: say('noModel.note', { reason: whyNoModel }) };
  if (brief.files.length === 0 && isThanks(brief.text)) return { answer: say('noModel.welcome') };
  return reading ? decide(brief, reading, whyNoModel) : { failure: noFit(brief, whyNoModel) };
}

function decide(brief: Brief, reading: Reading, whyNoModel: Words): RoundDraft {
  if (reading.nominations.length === 0)
    return { failure: list('sentences', [say('reading.notRun', { skill: reading.tool }), ...reading.faults]) };
  if (isWhole(reading)) return run(reading, whyNoModel, '');
  const question = describeReading(reading, brief.tools.get(reading.tool) as Tool, whyNoModel);
  return { reading, question, final: false };
}

function run({ nominations }: Reading, whyNoModel: Words, remark: Words): RoundDraft {
  return { nominations, note: list('sentences', [say('noModel.note', { reason: whyNoModel }), remark]) };
}

/** A form replaces the reading's values. A reply names another skill, changes the reading, or is a request of its own. */
async function corrected(brief: Brief, shown: Reading, tool: Tool, reply: Reply): Promise<Reading> {
  // A secret that was typed is still to be asked for.
  const secrets = (askFor: string[]): Input =>
    Object.fromEntries(askFor.filter((name) => tool.sensitive?.includes(name)).map((name) => [name, '']));
  const inputs = shown.nominations.map(({ input, askFor }) => ({ ...input, ...secrets(askFor) }));
  if (reply.values || reply.text === '') {
    const bases = inputs.map((input) => withForm(tool, input, reply.values));
    const distinct = [...new Map(bases.map((base) => [JSON.stringify(base), base])).values()];
    const files = reply.values ? [] : reply.files;
    return readingOf({ ...brief, text: '', files }, { ...blankChoice(tool, ''), bases: distinct });
  }

  const name = reply.text.replaceAll('`', '').trim().toLowerCase();
  const [named, another] = [...brief.tools.values()].filter(({ id }) => id === name || shortName(id) === name);
  if (named && !another) return readAs(brief, blankChoice(named, brief.text));

  const next = { ...brief, text: reply.text, files: reply.files };
  const previous = { tool, inputs, doubts: [], made: [] };
  const change = byFollowUp(reply.text, previous);
  const changed = change && readingOf(next, change);
  if (changed && isWhole(changed)) return changed;

  const files = reply.files.length > 0 ? reply.files : brief.files;
  const reading = readRequest({ ...next, files, shortlist: await brief.search(reply.text) }, previous);
  const standing = shown.doubts.filter((doubt) => !(doubt instanceof Line && doubt.kind === 'reading.badReply'));
  return reading ?? { ...shown, doubts: [...standing, say('reading.badReply', { words: quoted([reply.text]) })] };
}

/** A form holds every value but the secrets and the files, which stay unless it brings others. */
function withForm(tool: Tool, input: Input, values: Input | undefined): Input {
  const kept = Object.entries(input).filter(([name]) => takesFiles(tool, name) || tool.sensitive?.includes(name));
  return values ? { ...Object.fromEntries(kept), ...values } : input;
}

function abilities({ tools }: Brief): Words {
  const lines = [...tools.values()]
    .slice(0, MAX_LISTED)
    .map((tool) => `- \`${tool.id}\`: ${tool.examples?.[0] ? `“${tool.examples[0]}”` : firstSentence(tool)}`);
  return list('lines', [say('noModel.abilities'), ...lines]);
}

function noFit(brief: Brief, whyNoModel: Words): Words {
  const nearest = nearestTools(brief).map((tool) => `• ${introduce(tool)}`);
  if (nearest.length === 0) return say('noModel.noSkills');
  return list('lines', [say('noModel.noFit', { reason: whyNoModel }), say('noModel.nearest'), ...nearest]);
}
