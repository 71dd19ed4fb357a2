import { changeNotes, type Note, notesOf, usableIn } from '../../engine/people/notes.ts';
import type { Preview } from '../../engine/record/events.ts';
import type { Run } from '../../engine/record/run.ts';
import { withoutCredentials } from '../../engine/secrets/credentials.ts';
import { say, type Words } from '../../language/line.ts';
import { SkillError, z } from '../../skill-api/index.ts';
import { builtin, type Services } from './builtin.ts';

const MAX_NOTES = 50;
const MAX_CHARACTERS = 500;

const note = z.object({ id: z.string(), text: z.string(), channel: z.string(), at: z.number() });

const remember = builtin('memory.remember', ['core'], {
  version: '1.0.0',
  description:
    'Keeps a note about the requester for their later requests. Use only when they ask you to remember something.',
  not_for: 'Reminders at a time, or documents for the team: use add_document.',
  keywords: ['remember', 'keep in mind', 'from now on', '记住', '记一下', '以后都'],
  patterns: ['^remember(?: that|:) (?<text>.+)', '^记住[:：，,]?\\s*(?<text>.+)'],
  examples: ['remember that I am on Billing', '记住我在财务部'],
  limits: `${MAX_NOTES} notes a person, of ${MAX_CHARACTERS} characters each.`,
  effect: 'reversible',
  idempotent: true,
  // So words that a model wrote are never approved in advance, and outside text cannot plant a note unseen.
  destinations: ['text'],
  input: z.object({
    text: z.string().trim().min(1).max(MAX_CHARACTERS).describe("The note, in the requester's own words"),
  }),
  output: z.object({ id: z.string(), user: z.string() }),

  async run({ text }, { core, context: { user, channel, idempotency_key: id } }) {
    await changeNotes(core.state, user.id, (notes) => {
      if (notes.some((it) => it.id === id || (it.text === text && it.channel === channel))) return notes;
      if (notes.length >= MAX_NOTES)
        throw new SkillError(409, `You have ${MAX_NOTES} notes already. Delete one first.`);
      return [...notes, { id, text, channel, at: core.now() }];
    });
    const where = channel.startsWith('D') ? 'in our direct messages' : 'here and in our direct messages';
    return { message: `I will remember that, ${where}.`, data: { id, user: user.id } };
  },

  async undo(_, { id, user }, { core }) {
    await changeNotes(core.state, user, (notes) => notes.filter((it) => it.id !== id));
    return 'Forgot the note.';
  },
});

const list = builtin('memory.list', ['core'], {
  version: '1.0.0',
  description: 'Lists the notes that the requester has asked the bot to remember.',
  keywords: ['my notes', 'what do you remember', 'memories', '记得什么', '记住了什么'],
  patterns: [
    '^what do you (?:remember|know) about me$',
    '^what do you remember$',
    '^(?:list|show) my (?:notes|memories)$',
    '^你(?:都)?记[得住]了?(?:我的)?(?:什么|哪些)$',
  ],
  examples: ['what do you remember about me', '你记住了什么'],
  limits: 'In a channel, only the notes that were made there.',
  effect: 'none',
  input: z.object({}),
  output: z.object({ notes: z.array(z.object({ text: z.string(), made: z.string() })) }),

  async run(_, { core, context: { user, channel } }) {
    const usable = usableIn(channel, await notesOf(core.state, user.id));
    const notes = usable.map(({ text, at }) => ({ text, made: new Date(at).toISOString().slice(0, 10) }));
    return { message: notes.length > 0 ? 'These are your notes.' : 'You have no notes here.', data: { notes } };
  },
});

const forget = builtin('memory.forget', ['core'], {
  version: '1.0.0',
  description: 'Deletes one of the notes that the requester has asked the bot to remember.',
  not_for: 'Files or documents.',
  keywords: ['forget', 'delete note', '忘记', '忘掉', '别记'],
  patterns: ['^forget(?: that|:) (?<text>.+)', '^忘[记掉][:：，,]?\\s*(?<text>.+)'],
  examples: ['forget that I am on Billing', '忘掉我在财务部'],
  effect: 'reversible',
  input: z.object({ text: z.string().trim().min(1).describe('The note, or words that only it holds') }),
  output: z.object({ user: z.string(), forgotten: z.array(note) }),

  async run({ text }, { core, context: { user, channel } }) {
    const forgotten = soleMatch(usableIn(channel, await notesOf(core.state, user.id)), text);
    await changeNotes(core.state, user.id, (notes) => notes.filter((it) => !forgotten.some(({ id }) => id === it.id)));
    return { message: `Forgot “${forgotten[0]?.text}”.`, data: { user: user.id, forgotten } };
  },

  async undo(_, { user, forgotten }, { core }) {
    await changeNotes(core.state, user, (notes) => [
      ...notes,
      ...forgotten.filter((it) => !notes.some(({ id }) => id === it.id)),
    ]);
    return 'Put the note back.';
  },

  remarks: noteToForget,
});

async function noteToForget(
  { input: { text } }: Preview,
  { request }: Run,
  { core }: Pick<Services, 'core'>,
): Promise<Words[]> {
  if (typeof text !== 'string') return [];
  const [first, ...rest] = matches(usableIn(request.channel, await notesOf(core.state, request.user)), text.trim());
  const isSole = first && rest.every((it) => bare(it.text) === bare(first.text));
  return [isSole ? say('remark.forgets', { text: withoutCredentials(first.text) }) : say('remark.noSuchNote')];
}

function bare(text: string): string {
  return text.toLowerCase().replace(/[.!。！]$/, '');
}

function matches(notes: Note[], words: string): Note[] {
  const exact = notes.filter(({ text }) => bare(text) === bare(words));
  return exact.length > 0 ? exact : notes.filter(({ text }) => bare(text).includes(bare(words)));
}

/** One wording, which may have been noted in several places. */
function soleMatch(notes: Note[], words: string): Note[] {
  const found = matches(notes, words);
  const wordings = [...new Set(found.map(({ text }) => bare(text)))];
  if (wordings.length === 0) throw new SkillError(404, 'None of your notes here says that.');
  if (wordings.length > 1)
    throw new SkillError(
      409,
      `Several notes say that: ${found.map(({ text }) => `“${text}”`).join(', ')}. Give one whole.`,
    );
  return found;
}

export const MEMORY_BUILTINS = [remember, list, forget];
