import type { Translate } from '../language/line.ts';
import type { Actor } from '../operations/actor.ts';
import type { SavedRun } from '../operations/authoring.ts';
import { plainMessage, type Rendered } from './render/blocks.ts';
import { share, stage, textFile } from './upload.ts';
import type { Workspace } from './workspace.ts';

/** The file holds the run's values. So it goes to the run's thread, or from another channel to the person alone. */
export async function sendSaved(t: Translate, workspace: Workspace, actor: Actor, saved: SavedRun): Promise<Rendered> {
  const { name, text, required, place } = saved;
  const isHere = place.channel === actor.channel;
  const file = `${name}.yaml`;
  await share(workspace, isHere ? place : { channel: actor.user }, [await stage(workspace, textFile(file, text))]);
  const needs = required.length > 0 ? ` ${t('save.required', { names: required })}` : '';
  return plainMessage(t('save.sent', { file, where: isHere ? 'thread' : 'direct' }) + needs);
}
