/** How a start finds what to take up without reading the runs that are parked, of which there may be thousands. */
import type { Catalog } from '../../catalog/templates/catalog.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Run } from '../../engine/record/run.ts';
import { markOpen, openMarks } from '../../engine/record/run-index.ts';
import { sha256 } from '../../store/files/run-files.ts';

/** A run that needs a driver: at `wakeAt`, or else now. */
export interface LeftOpen {
  run: string;
  wakeAt?: number;
}

const PAGE_SIZE = 100;
const skillDigests = new WeakMap<Catalog, string>();

/** A run with an outcome keeps its mark, since whoever reopens it may be writing that. */
export async function noteParked(engine: Engine, { id, length, outcome }: Run, wakeAt?: number): Promise<void> {
  if (outcome) return;
  await markOpen(engine.state, id, { at: engine.now(), length, parked: { wakeAt, setup: setupOf(engine) } });
}

/**
 * First come the runs that were cut off, then those whose time passed while the bot was down, and last those that were
 * parked under another setup. A mark is believed only while its journal has not grown, so no writer has to correct it.
 */
export async function* leftOpen(engine: Engine): AsyncIterable<LeftOpen[]> {
  const setup = setupOf(engine);
  const overdue: LeftOpen[] = [];
  const outdated: LeftOpen[] = [];
  for await (const marks of inPages(openMarks(engine.state))) {
    const grown = await engine.journal.grown(marks.filter(({ parked }) => parked));
    const page: LeftOpen[] = [];
    for (const { run, parked } of marks) {
      if (!parked || grown.has(run)) page.push({ run });
      else if ((parked.wakeAt ?? Infinity) <= engine.now()) overdue.push({ run });
      else if (parked.setup !== setup) outdated.push({ run });
      else if (parked.wakeAt !== undefined) page.push({ run, wakeAt: parked.wakeAt });
    }
    yield page;
  }
  yield [...overdue, ...outdated];
}

/** What can give a parked run something to do, such as saying that its skill has gone. A salvage may shorten its journal. */
function setupOf({ catalog, config, restoredAt }: Engine): string {
  const { registry } = catalog();
  const skills = skillDigests.get(catalog()) ?? sha256(JSON.stringify(registry.skills.map(({ manifest }) => manifest)));
  skillDigests.set(catalog(), skills);
  return sha256(JSON.stringify([skills, config(), restoredAt])).slice(0, 16);
}

async function* inPages<Item>(items: AsyncIterable<Item>): AsyncIterable<Item[]> {
  const page: Item[] = [];
  for await (const item of items) if (page.push(item) === PAGE_SIZE) yield page.splice(0);
  yield page;
}
