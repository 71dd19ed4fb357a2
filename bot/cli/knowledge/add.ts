import { newRunId } from '../../engine/record/request.ts';
import { UsageError } from '../../errors.ts';
import { readSettings } from '../../homes/local/settings.ts';
import { isRecord } from '../../is-record.ts';
import { chooseEmbedder } from '../../planner/embeddings/choose-embedder.ts';
import { follow } from '../follow.ts';
import { readUploads } from '../given.ts';
import { EXIT, print, printJson, tell } from '../output.ts';
import { type Session, withSession } from '../session.ts';
import { type Found, findDocuments } from './find-documents.ts';

const ADD = 'knowledge.add_document';

interface Options {
  channel?: string;
  encoding?: string;
  stage?: string;
  json?: boolean;
}

interface Outcome {
  status: 'added' | 'replaced' | 'unchanged' | 'failed';
  message: string;
  run?: string;
}

/** Each file is a run of its own, so that one that fails holds up no other, and each can be undone. */
export async function add(paths: string[], options: Options): Promise<number> {
  const { channel, stage, json } = options;
  if (channel !== undefined && !/^[CDG][A-Z0-9]+$/.test(channel)) {
    throw new UsageError(
      `--channel takes a channel's id, such as C0123, but got "${channel}". Slack shows it in the channel's details.`,
    );
  }
  if (!stage) await fetchModel();

  return withSession(async (session) => {
    const { found, skipped } = await findDocuments(paths, await acceptedExtensions(session));
    const documents: (Found & Outcome)[] = [];
    for (const document of found) {
      const outcome = await addOne(session, document, options);
      documents.push({ ...document, ...outcome });
      if (outcome.status === 'failed') tell(`${document.path} was not added: ${outcome.message}`);
      else if (!json) print(outcome.message);
    }
    const count = (status: Outcome['status']): number => documents.filter((it) => it.status === status).length;
    if (skipped.length > 0) tell(`Left out, as no reader takes their kind: ${skipped.join(', ')}`);
    if (json) printJson({ documents, skipped });
    else
      print(`${(['added', 'replaced', 'unchanged', 'failed'] as const).map((it) => `${count(it)} ${it}`).join(', ')}.`);
    return count('failed') > 0 ? EXIT.failed : EXIT.ok;
  });
}

/** Other commands go without the model if it is not there. Documents would then be stored without their meaning. */
async function fetchModel(): Promise<void> {
  const { env, cacheDir } = readSettings(process.env);
  (await chooseEmbedder({ env, cacheDir, download: 'wait', notify: tell })).close();
}

async function acceptedExtensions(session: Session): Promise<string[]> {
  const { skills } = await session.operations.offered();
  const skill = skills.find(({ manifest }) => manifest.id === ADD);
  if (!skill) throw new UsageError(`${ADD} is not turned on. Add knowledge.* to skills in skillhand.yaml.`);
  if (skill.lacks.length > 0) throw new UsageError(`${ADD} is off, as it lacks ${skill.lacks.join(', ')}.`);
  return skill.manifest.input.properties?.document?.['x-accept'] as string[];
}

async function addOne(session: Session, { path, title }: Found, { channel, encoding }: Options): Promise<Outcome> {
  const uploads = await readUploads([path], { named: false }).catch((error: UsageError) => error);
  if (!Array.isArray(uploads)) return { status: 'failed', message: uploads.message };
  const start = { id: newRunId(), files: uploads, confirm: true, store: channel };
  const input = { title, ...(encoding && { encoding }) };
  const { ok, message } = await session.operations.start(start, { kind: 'skill', name: ADD }, input);
  if (!ok) return { status: 'failed', message: String(message) };

  const { status, steps, reply, id: run } = await follow(session, start.id, {});
  const output = Object.values(steps)[0]?.output;
  if (status !== 'completed' || !isRecord(output)) return { status: 'failed', message: reply, run };
  return { status: output.unchanged ? 'unchanged' : output.replaced ? 'replaced' : 'added', message: reply, run };
}
