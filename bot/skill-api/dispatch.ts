import type { z } from 'zod';
import { messageOf } from '../errors.ts';
import { type Environment, openCall } from './call.ts';
import { type Call, type Done, type Pending, type SkillDefinition, SkillError } from './define-skill.ts';
import { detachUrls } from './files.ts';
import type { Reply, SkillEvent } from './protocol.ts';

/** Answers one event. Rejects when the skill crashes or breaks its own contract, which Lambda reports as an error. */
export async function dispatch(
  skill: SkillDefinition,
  event: SkillEvent,
  env: Environment,
  services: object = {},
): Promise<Reply> {
  // The handler never sees a signed URL, so it cannot echo one into the journal.
  const urls = new Map<string, string>();
  const input = detachUrls(event.input, urls);
  const output = detachUrls(event.output, urls);
  const { call, notes, close } = openCall(skill, event.context, urls, env);
  try {
    const reply = await answer(skill, { ...event, input, output }, { ...services, ...call });
    return { ...reply, message: [reply.message, ...notes].join(' ') };
  } catch (error) {
    if (error instanceof SkillError) return { code: error.code, message: error.message };
    throw error;
  } finally {
    await close();
  }
}

async function answer(skill: SkillDefinition, event: SkillEvent, call: Call): Promise<Reply> {
  const { op } = event;
  if (op === 'health') return checkHealth(skill, call);

  const input = await parseOrRefuse(skill.input, event.input, 'input');
  if (op === 'run') return toReply(skill, await skill.run(input, call));
  if (op === 'poll' && skill.poll) return toReply(skill, await skill.poll(input, handleOf(event), call));
  if (op === 'cancel' && skill.cancel) return { code: 200, message: await skill.cancel(input, handleOf(event), call) };
  if (op === 'undo' && skill.undo) {
    const output = await parseOrRefuse(skill.output, event.output, 'output');
    return { code: 200, message: await skill.undo(input, output, call) };
  }
  throw new SkillError(400, `This skill does not support ${op}.`);
}

async function checkHealth(skill: SkillDefinition, call: Call): Promise<Reply> {
  try {
    await skill.health?.(call);
    return { code: 200, message: 'Healthy.' };
  } catch (error) {
    return { code: error instanceof SkillError ? error.code : 503, message: messageOf(error) };
  }
}

async function toReply(skill: SkillDefinition, result: Done<unknown> | Pending): Promise<Reply> {
  if (typeof result?.message !== 'string') throw new Error('A skill must return { message, data }.');
  const { message } = result;
  if ('handle' in result) {
    if (!skill.poll) throw new Error('The skill returned a handle but has no poll function. Add one.');
    const { handle, retry_after_ms, embed } = result;
    return { code: 202, message, data: { handle, retry_after_ms, ...(embed && { embed }) } };
  }
  const parsed = await skill.output.safeParseAsync(result.data);
  if (!parsed.success) throw new Error(`The data does not match the output schema: ${explain(parsed.error, 'data')}`);
  return { code: 200, message, data: parsed.data };
}

async function parseOrRefuse<T extends z.ZodType>(schema: T, value: unknown, what: string): Promise<z.output<T>> {
  const parsed = await schema.safeParseAsync(value);
  if (!parsed.success) throw new SkillError(400, explain(parsed.error, what));
  return parsed.data;
}

function handleOf({ op, handle }: SkillEvent): string {
  if (typeof handle !== 'string') throw new SkillError(400, `handle: ${op} needs the handle from the 202 reply.`);
  return handle;
}

const MAX_ISSUES_SHOWN = 5;

function explain({ issues }: z.ZodError, whole: string): string {
  const shown = issues.slice(0, MAX_ISSUES_SHOWN).map(({ path, message }) => `${path.join('.') || whole}: ${message}`);
  if (issues.length > shown.length) shown.push(`and ${issues.length - shown.length} more`);
  return shown.join('; ');
}
