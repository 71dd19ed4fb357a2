import type { JSX } from 'preact';
import type { RunView } from '../../../engine/report/view.ts';
import type { Shortlist } from '../../../planner/router/router.ts';
import { clockOf, durationOf } from './format.ts';
import { Graph } from './graph.tsx';
import { IconButton } from './icons.tsx';
import { PaneHeader } from './panes.tsx';
import { openStep, Status, Steps } from './run-steps.tsx';
import { useRun } from './server.ts';
import { useSession } from './session.ts';

export function RunPanel({ id }: { id: string }): JSX.Element {
  const { show } = useSession();
  const run = useRun(id);
  return (
    <section class="pane run" aria-label="Run">
      <PaneHeader icon="run" title="Run" subtitle={id}>
        <IconButton icon="close" label="Close run" onClick={() => show({ runId: undefined })} />
      </PaneHeader>
      <div class="scroller">
        {run && ('problem' in run ? <p class="error">{run.problem}</p> : <Report run={run} />)}
      </div>
    </section>
  );
}

function Report({ run }: { run: RunView }): JSX.Element {
  const { users } = useSession();
  const nameOf = (id: string): string => users.find((user) => user.id === id)?.realName ?? id;
  const requestedMs = Date.parse(run.requested_at);
  const facts = [
    `${nameOf(run.user)} asked at ${clockOf(requestedMs)}`,
    run.ended_at && `took ${durationOf(Date.parse(run.ended_at) - requestedMs)}`,
    run.template && `template ${run.template}`,
    run.undoes && `undoes ${run.undoes}`,
    ...run.approvals.map(({ by }) => `approved by ${nameOf(by)}`),
  ];
  return (
    <>
      <header class="run-summary">
        <h3>{run.title}</h3>
        <Status status={run.status} />
        <small>{facts.filter(Boolean).join(' · ')}</small>
      </header>
      {(run.template || Object.values(run.steps).some(({ needs }) => needs.length > 0)) && (
        <section aria-label="Graph">
          <Graph steps={run.steps} onPick={openStep} />
        </section>
      )}
      {run.shortlist && <Candidates shortlist={run.shortlist} run={run} />}
      {run.rounds.length > 0 && (
        <section aria-label="Plan">
          <h4>Plan</h4>
          <ol class="card">
            {run.rounds.map((round, index) => (
              <RoundRow key={index} round={round} number={index + 1} />
            ))}
          </ol>
        </section>
      )}
      {Object.keys(run.steps).length > 0 && <Steps run={run} />}
    </>
  );
}

function Candidates({ shortlist, run }: { shortlist: Shortlist; run: RunView }): JSX.Element {
  const chosen = new Set(run.rounds.flatMap(({ nominations }) => nominations.map(({ tool }) => tool)));
  return (
    <section aria-label="Why this skill">
      <h4>
        Why this skill <small>{shortlist.fits ? `${shortlist.method} shortlist` : 'nothing fits well'}</small>
      </h4>
      <ol class="card">
        {shortlist.candidates.map(({ id, score, signals }) => (
          <li key={id} class="candidate" data-chosen={chosen.has(id)}>
            <span class="name">
              {id} {chosen.has(id) && <span class="tag">Chosen</span>}
            </span>
            <span class="track">
              <span class="bar" style={{ width: `${score * 100}%` }} />
            </span>
            <span class="figure">{score.toFixed(2)}</span>
            <small>
              {Object.entries(signals)
                .filter(([, value]) => value !== 0)
                .map(([name, value]) => `${name} ${value.toFixed(2)}`)
                .join(' · ')}
            </small>
          </li>
        ))}
      </ol>
    </section>
  );
}

function RoundRow({ round, number }: { round: RunView['rounds'][number]; number: number }): JSX.Element {
  const { by, model, tokens, nominations, rejections, question, answer, failure } = round;
  const planner = by === 'model' ? (model ?? 'a model') : 'keywords, no model';
  const facts = [planner, tokens && `${tokens.prompt + tokens.completion} tokens`, durationOf(round.durationMs)];
  return (
    <li class="round">
      <p>
        <b>Round {number}</b> <small>{facts.filter(Boolean).join(' · ')}</small>
      </p>
      {rejections.map(({ tool, error }, index) => (
        <p key={index} class="error">
          Sent back {tool}: {error}
        </p>
      ))}
      {nominations.map(({ step, tool, needs, repairs }) => (
        <p key={step}>
          Call <code>{tool}</code> {needs.length > 0 && <small>after {needs.join(', ')} </small>}
          {repairs.length > 0 && <small>repaired {repairs.map(({ parameter }) => parameter).join(', ')}</small>}
        </p>
      ))}
      {question && <p>Ask: {question}</p>}
      {answer && <p>Write the answer</p>}
      {failure && <p class="error">{failure}</p>}
    </li>
  );
}
