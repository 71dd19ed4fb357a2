import { advance } from '../../engine/work/advance.ts';
import type { SkillVectors } from '../../planner/router/skill-vectors.ts';
import type { DriverState, Outcome } from './driver.ts';
import { engineSource } from './engine.ts';
import { LooseEnds } from './loose-ends.ts';
import type { Stage } from './stage.ts';
import { keepsDying } from './stuck.ts';

/** Kept back from the function's time, to park the run and answer. */
const PARKING_MS = 20_000;

type Handler = (turn: DriverState, context: { getRemainingTimeInMillis(): number }) => Promise<Outcome>;

/** What the state machine calls. */
export function workerOf(stage: Stage, vectors: SkillVectors): Handler {
  const looseEnds = new LooseEnds(stage.log);
  const currentEngine = engineSource(stage, vectors, looseEnds);
  return (turn, context) => {
    const deadline = Date.now() + context.getRemainingTimeInMillis() - PARKING_MS;
    return stage.executions.takeTurn(turn, async ({ run, turns, sleptAtLength }) => {
      try {
        const engine = await currentEngine();
        // Nearly every turn needs these next, so they are read beside the journal.
        void looseEnds.add(engine.controls.read());
        // Only a turn that slept on another worker's lease can follow a death.
        const metLease = turns > 0 && sleptAtLength === undefined;
        if (metLease && (await keepsDying(engine, run, engine.now()))) return { next: 'fail' };
        return await advance(engine, run, { deadline, sleptAtLength });
      } catch (error) {
        stage.log.error({ run, err: error }, 'The run could not be advanced, and will be tried again');
        // The execution's history keeps this message, and the cause may quote what someone wrote.
        throw new Error(`Run ${run} could not be advanced. The bot's log has the cause.`);
      } finally {
        await looseEnds.tiedUp();
      }
    });
  };
}
