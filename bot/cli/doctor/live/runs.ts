import { unsetFileParameters } from '../../../catalog/arguments/assign-files.ts';
import type { Manifest } from '../../../catalog/registry/manifest.ts';
import type { Skill } from '../../../catalog/registry/registry.ts';
import { newRunId } from '../../../engine/record/request.ts';
import type { RunView } from '../../../engine/report/view.ts';
import { isRecord } from '../../../is-record.ts';
import type { Deliveries } from '../../../operations/operator.ts';
import type { GivenFile, Start } from '../../../operations/starting.ts';
import { FILE_STORE_FAULT } from '../../../skill-api/files.ts';
import { patiently } from '../../../slack/pacing.ts';
import type { Session } from '../../session.ts';
import { type CheckResult, failed, note, ok } from '../examination.ts';
import { lookUntil, runAtRest } from '../waiting.ts';
import { judgePlanning, seeRun } from './planning.ts';
import { RATE_LIMIT_MS } from './slack-faults.ts';
import { SAMPLE, type Visit } from './visit.ts';

/** These are known to take the sample. The first ones return a file too. */
const KNOWN = ['data.data_clean', 'data.data_chart', 'files.compress_folder', 'data.data_stats', 'docs.document_read'];
/** A skill in a VPC is allowed ten minutes to wake. */
const RUN_MS = 900_000;
const POSTS_MS = 60_000;

const FILES_FIX = {
  aws:
    "The skill runs in the isolated network, whose only way out is to the stage's buckets. Look for drift in its S3 " +
    'endpoint, route tables, security group and DNS firewall, and for a policy of your organisation or of the KMS key that denies the bucket.',
  machine:
    'A skill reaches its files on 127.0.0.1. Let that through any firewall or proxy (NO_PROXY), and check that the data folder has room.',
};

export const NO_SKILL = note(
  `Not checked: no skill that is on takes a CSV file without an effect or a network. Add files.compress_folder to skills in skillhand.yaml.`,
);

/** One that changes nothing and has no network, so that on AWS it runs in the isolated subnets. */
export function chooseSkill(skills: Skill[]): Manifest | undefined {
  const sample = { id: '', name: SAMPLE.name, size: 0, sha256: '' };
  const needsOnlySample = ({ id, input }: Manifest): boolean =>
    KNOWN.includes(id) ||
    (input.required?.length === 1 && unsetFileParameters(input, {}).some((it) => it.required && it.accepts(sample)));
  const fitting = skills
    .filter(({ source, lacks, isDefault }) => source.kind === 'process' && lacks.length === 0 && isDefault)
    .map(({ manifest }) => manifest)
    .filter((it) => it.effect === 'none' && it.uses.network === 'none' && !it.uses.connection && needsOnlySample(it));
  return KNOWN.flatMap((id) => fitting.filter((it) => it.id === id))[0] ?? fitting[0];
}

/** The checks that the bot itself carries out, as ordinary runs. On AWS they use the worker's role and network. */
export class Runs {
  readonly ids: string[] = [];
  #hasSkillFailed = false;
  readonly #session: Session;
  readonly #signal: AbortSignal;
  readonly #home: keyof typeof FILES_FIX;

  constructor(session: Session, home: keyof typeof FILES_FIX, signal: AbortSignal) {
    this.#session = session;
    this.#home = home;
    this.#signal = signal;
  }

  /** With a visit, the bot takes the file from Slack, and answers in that thread. */
  async skill({ id: name }: Manifest, visit?: Visit): Promise<CheckResult[]> {
    const { operations } = this.#session;
    const start = { ...this.#newStart(), files: [visit?.file ? { file: visit.file } : sampleUpload()] };
    const named = { kind: 'skill', name } as const;
    const started = await (visit
      ? operations.startIn({ channel: visit.channel, thread: visit.thread }, start, named, {})
      : operations.start(start, named, {}));
    if (!started.ok) return [failed(`${name} could not be started: ${started.message}`)];

    const { view, files } = await runAtRest(this.#session, start.id, RUN_MS, this.#signal);
    this.#hasSkillFailed = view.status !== 'completed';
    const where = this.#home === 'aws' ? ', across the isolated network' : '';
    const returned = files.length > 0 ? ` and wrote ${files.map((it) => it.name).join(', ')}` : '';
    const ran =
      view.status === 'completed' ? ok(`${name} read the file${returned}${where}.`) : this.#faultOf(name, view);
    return visit && view.ended_at ? [ran, await this.#posts(view.id, visit)] : [ran];
  }

  /** It is asked on the command line, so that nothing which a model does with the operator's rights shows in Slack. */
  async planner({ id: name }: Manifest): Promise<CheckResult> {
    const start = { ...this.#newStart(), files: [sampleUpload()] };
    const words = `Call the skill ${name} once with the file ${SAMPLE.name}, and then say in one sentence what it returned.`;
    await this.#session.operations.ask(start, words);
    return judgePlanning((await runAtRest(this.#session, start.id, RUN_MS, this.#signal)).view, this.#hasSkillFailed);
  }

  #faultOf(name: string, { id, status, reply, steps }: RunView): CheckResult {
    if (status === 'waiting') return note(`Not checked: ${name} waits for a person. ${reply}`);
    const cause = Object.values(steps)[0]?.message || reply;
    if (FILE_STORE_FAULT.test(cause))
      return failed(`${name} cannot reach its files. ${cause} ${FILES_FIX[this.#home]}`);
    return failed(`${name} did not finish. ${cause} ${seeRun(id)}`);
  }

  async #posts(id: string, visit: Visit): Promise<CheckResult> {
    const look = (): Promise<Deliveries> => this.#session.operations.deliveries(id);
    const { isSettled, faults } = await lookUntil(look, (it) => it.isSettled, {
      forMs: POSTS_MS,
      signal: this.#signal,
    });
    if (isSettled && faults.length === 0) return checkLayout(visit);
    const fix = `The same worked from here, so check the bot's own token and network, and search its logs for ${id}.`;
    return failed(['The bot could not post all of its answer.', ...faults, fix].join(' '));
  }

  #newStart(): Start {
    const id = newRunId();
    this.ids.push(id);
    return { id, isCheck: true };
  }
}

/** Where Slack refuses a message's blocks, the bot sends its text alone, and nothing else would show it. */
async function checkLayout(visit: Visit): Promise<CheckResult> {
  const replies = await patiently(() => visit.replies(), RATE_LIMIT_MS);
  if (
    replies.every(({ metadata, blocks }) => !metadata || blocks?.some((it) => isRecord(it) && it.type !== 'rich_text'))
  )
    return ok('The bot posted its receipt and its answer in the thread.');
  return failed(
    "Slack refused the layout of the bot's messages, so they have no buttons or tables. Upgrade Skillhand, or report this.",
  );
}

function sampleUpload(): GivenFile {
  return { name: SAMPLE.name, content: new Blob([SAMPLE.text]) };
}
