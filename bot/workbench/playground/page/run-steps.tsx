import type { JSX } from 'preact';
import type { RunView, StepView } from '../../../engine/report/view.ts';
import { durationOf } from './format.ts';

interface Timeline {
  startMs: number;
  endMs: number;
}

export function Status({ status }: { status: RunView['status'] | StepView['status'] }): JSX.Element {
  return (
    <span class="status" data-status={status}>
      {status.replace('_', ' ')}
    </span>
  );
}

/** The steps as a waterfall, each opening to its input and output. */
export function Steps({ run }: { run: RunView }): JSX.Element {
  const timeline = {
    startMs: Date.parse(run.requested_at),
    endMs: run.ended_at ? Date.parse(run.ended_at) : Date.now(),
  };
  const steps = Object.entries(run.steps);
  return (
    <section aria-label="Steps">
      <h4>
        Steps <small>on a scale of {durationOf(timeline.endMs - timeline.startMs)}</small>
      </h4>
      <div class="card">
        {steps.map(([name, step]) => (
          <StepRow key={name} name={name} step={step} timeline={timeline} />
        ))}
      </div>
    </section>
  );
}

export function openStep(name: string): void {
  const row = document.getElementById(`step-${name}`);
  row?.setAttribute('open', '');
  row?.scrollIntoView({ block: 'nearest', behavior: 'smooth' });
}

function StepRow({ name, step, timeline }: { name: string; step: StepView; timeline: Timeline }): JSX.Element {
  const startMs = step.started_at ? Date.parse(step.started_at) : undefined;
  const endMs = step.ended_at ? Date.parse(step.ended_at) : timeline.endMs;
  const share = (ms: number): string => `${(100 * ms) / Math.max(1, timeline.endMs - timeline.startMs)}%`;
  const facts = [
    step.skill,
    step.effect && `effect: ${step.effect}`,
    step.skill_ms > 0 && `${durationOf(step.skill_ms)} in the skill`,
    step.attempts > 1 && `${step.attempts} attempts`,
    step.needs.length > 0 && `after ${step.needs.join(', ')}`,
  ];
  return (
    <details class="step" id={`step-${name}`} data-status={step.status}>
      <summary>
        <span class="name">{name}</span>
        <span class="track">
          {startMs !== undefined && (
            <span class="bar" style={{ left: share(startMs - timeline.startMs), width: share(endMs - startMs) }} />
          )}
        </span>
        <span class="figure">{startMs !== undefined && durationOf(endMs - startMs)}</span>
        <small>
          <Status status={step.status} /> {step.message}
        </small>
      </summary>
      <small>{facts.filter(Boolean).join(' · ')}</small>
      <h5>Input</h5>
      <pre>{JSON.stringify(step.input, null, 2)}</pre>
      <h5>Output</h5>
      <pre>{JSON.stringify(step.output, null, 2)}</pre>
    </details>
  );
}
