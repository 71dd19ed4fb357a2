import { parseWords } from '../arguments/parse-words.ts';
import { parameterNamed } from '../arguments/repair.ts';
import { filesIn } from '../files/run-files.ts';
import type { Input } from '../registry/json-schema.ts';
import { draftCall, explain, nominate } from './draft.ts';
import { type Choice, choiceOf, chooseByKeywords } from './keyword-choice.ts';
import { filesPerCall, takesFiles, withKeywordFiles } from './keyword-files.ts';
import { attachments } from './known-results.ts';
import type { Decision } from './model-round.ts';
import { shortName, stepName } from './names.ts';
import { introduce, nearestTools, toolsOn } from './neighbours.ts';
import type { Brief, Nomination, Tool } from './planner.ts';

const MAX_NAMED_OPTIONS = 6;
/** A reply with one of these may name the skill that it does not want. */
const REFUSAL = /\b(no|not|never|neither|but|except|don.?t|cancel)\b|不|别|除了|取消/i;

/** Plans a single request without a model. Undefined when no skill fits. */
export async function keywordRound(brief: Brief): Promise<Decision | undefined> {
  const choice = await chooseByKeywords(brief);
  if (!choice?.rival) return choice && nominateChoice(brief, choice);

  const options = [choice.tool, choice.rival];
  const asked = brief.rounds.findIndex(({ by, question }) => by === 'keywords' && question);
  if (asked < 0) {
    const list = options.map((tool, index) => `${index + 1}. ${introduce(tool)}`).join('\n');
    return { question: `Which do you mean? Reply with its number.\n${list}`, final: false };
  }
  const picked = await pick(brief, options, brief.replies[asked]?.text ?? '');
  if (!picked)
    return { answer: 'That picked neither, so nothing was done. Ask again, starting with the name of a skill.' };
  return nominateChoice(brief, choiceOf(picked, brief.text));
}

export function noFitAnswer(brief: Brief): string {
  const nearest = nearestTools(brief).map((tool) => `- ${introduce(tool)}`);
  if (nearest.length === 0) return 'There is no skill that you may use here.';
  return ['I have no skill for that. The nearest things that I can do:', ...nearest].join('\n');
}

async function pick({ search, tools }: Brief, options: Tool[], reply: string): Promise<Tool | undefined> {
  if (REFUSAL.test(reply)) return undefined;
  const number = /^\W*(\d)\W*$/.exec(reply)?.[1];
  if (number) return options[Number(number) - 1];
  const named = options.filter(({ id }) => reply.includes(shortName(id)));
  if (named.length === 1) return named[0];
  const shortlist = await search(reply);
  return shortlist.fits ? options.find((tool) => tool === toolsOn(shortlist, tools)[0]) : undefined;
}

function nominateChoice(brief: Brief, choice: Choice): Decision {
  const { tool } = choice;
  const raw = typedArguments(brief, choice);
  const nominations: Nomination[] = [];
  const notes = new Set<string>();
  if (choice.isGuess && Object.keys(raw).length === 0) notes.add(defaultsNote(tool));
  for (const files of filesPerCall(brief, tool, raw)) {
    const draft = draftCall(brief, tool, raw, (input) => withKeywordFiles(brief, tool, input, files));
    const taken = nominations.map(({ step }) => step);
    const nomination = nominate(draft, stepName(tool, taken));
    if (!nomination) return { failure: `\`${tool.id}\` was not run. ${explain(draft.problems)}` };
    nominations.push(nomination);
    notes.add(explain(draft.problems.filter(({ missing }) => !missing)));
  }
  const used = new Set(filesIn(nominations).map(({ id }) => id));
  const unused = attachments(brief).filter(({ id }) => !used.has(id));
  if (unused.length > 0) notes.add(`Not used: ${unused.map(({ name }) => name).join(', ')}.`);
  return { nominations, note: [...notes].filter(Boolean).join(' ') };
}

/** Without this, a result made from defaults would pass for the answer to what was asked. */
function defaultsNote(tool: Tool): string {
  const { properties = {}, required = [] } = tool.input;
  const options = Object.keys(properties).filter(
    (name) => !required.includes(name) && !takesFiles(tool, name) && !tool.sensitive?.includes(name),
  );
  if (options.length === 0) return '';
  const names = options.slice(0, MAX_NAMED_OPTIONS).join(', ');
  return `I took the nearest skill with its defaults, and read no details from your words. Give them as name=value: ${names}.`;
}

function typedArguments(brief: Brief, { tool, base }: Choice): Input {
  const texts = [brief.text, ...Object.values(brief.replies).map(({ text }) => text)];
  const captured = Object.values(base).filter((value) => typeof value === 'string');
  const typed = new Map<string, string[]>();
  for (const [name, value] of texts.flatMap((text) => parseWords(text).pairs)) {
    // In `search logs for status=500`, the pair is part of what a pattern captured.
    if (!parameterNamed(tool, name) && captured.some((text) => text.includes(`${name}=`))) continue;
    typed.set(name, [...(typed.get(name) ?? []), value]);
  }
  const overridden = new Set([...typed.keys()].map((name) => parameterNamed(tool, name)));
  const kept = Object.entries(base).filter(([name, value]) => {
    const isReplacedFile = takesFiles(tool, name) && filesIn(value).length > 0 && brief.files.length > 0;
    return !overridden.has(parameterNamed(tool, name) ?? name) && !isReplacedFile;
  });
  const pairs = [...typed].map(([name, values]) => [name, values.length === 1 ? values[0] : values]);
  return Object.fromEntries([...kept, ...pairs]);
}
