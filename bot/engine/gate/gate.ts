import { validate } from '../../catalog/arguments/validate.ts';
import type { Config } from '../../catalog/config/config.ts';
import type { UndoCall } from '../../catalog/mcp/undo-call.ts';
import { effectOf } from '../../catalog/registry/effect.ts';
import type { Input } from '../../catalog/registry/json-schema.ts';
import type { Manifest } from '../../catalog/registry/manifest.ts';
import type { Registry, Skill } from '../../catalog/registry/registry.ts';
import { chooseVersion, type Rollout } from '../../catalog/registry/rollout.ts';
import { list, say, type Words } from '../../language/line.ts';
import type { Invocation } from '../invoke/invoker.ts';
import type { Directory } from '../people/directory.ts';
import { judgedBy } from '../rights/authority.ts';
import { missingParty, type Party, showsOwnResult } from '../rights/consent.ts';
import {
  type Asker,
  approversOf,
  askerOf,
  isAdmin,
  type Policy,
  refusalOfSkill,
  refusalOfSwitch,
  SKILLHAND_ITSELF,
} from '../rights/rights.ts';
import { sharedChannels } from '../rights/shared-knowledge.ts';
import { holdsSealed } from '../secrets/sealed.ts';
import { afterReply, type Connections, connectionFor, type Unconnected } from './as-person.ts';
import { type DispatchParts, dispatchCall } from './dispatch-call.ts';
import { type Busy, type GateCall, type Guard, type Permit, type Refusal, refused } from './guard.ts';
import { completeInput, faultOfUndo, openCall, shownUndoCall } from './input.ts';

export type { GateCall };

export interface Clearance {
  kind: 'cleared';
  manifest: Manifest;
  /** With its defaults, and with sensitive values sealed. This is what is journalled. */
  input: Input;
  undoCall?: UndoCall;
  /** Exactly one of these two must be called. */
  invoke(deadline: number): Promise<Invocation>;
  abandon(): Promise<void>;
}

export type Verdict =
  Clearance | Refusal | Busy | Unconnected | { kind: 'gone'; message: Words } | { kind: 'unapproved'; party: Party };

export interface GateParts extends DispatchParts {
  registry(): Registry;
  policy(): Promise<Policy>;
  directory: Directory;
  channels(): Config['channels'];
  rollouts(): Promise<Record<string, Rollout>>;
  connections: Connections;
  guards: Guard[];
  /** Aborted once the home is ending the calls in flight, which says nothing about their skills. */
  closing?: AbortSignal;
}

/** The one way to a skill. A clearance is the only thing that can invoke one. */
export class Gate {
  readonly #parts: GateParts;

  constructor(parts: GateParts) {
    this.#parts = parts;
  }

  asker(who: { user: string; channel: string }): Promise<Asker> {
    return askerOf(this.#parts.directory, who);
  }

  /** The version that a run gets for `id` or `id@range`, as rollouts stand now. */
  async chooseVersion(spec: string, run: string): Promise<Skill | undefined> {
    return chooseVersion(await this.#parts.rollouts(), this.#parts.registry(), spec, run);
  }

  /** Exists, permitted, valid, connected, approved, healthy, has capacity. */
  async check(call: GateCall): Promise<Verdict> {
    const skill = this.#parts.registry().resolve(call.skill);
    if (!skill) return { kind: 'gone', message: say('gate.gone', { skill: call.skill }) };
    const { manifest } = skill;
    if (skill.lacks.length > 0) return refused(503, say('catalog.off', { name: manifest.id, lacks: skill.lacks }));

    const asker = { ...(await this.asker(call)), templates: call.templates };
    const input = completeInput(manifest, call.input, this.#parts.key, call);
    const opened = openCall(manifest, { ...call, input }, this.#parts.key);
    if (!opened) return refused(400, say('gate.badCredential'));
    // Polling and cancelling only follow work that has passed these checks already.
    const isNewWork = call.op !== 'poll' && call.op !== 'cancel';
    const objection = isNewWork
      ? await this.#objection(skill, { ...call, input }, asker, opened.value.input)
      : undefined;
    if (objection && objection.kind !== 'unapproved') return objection;
    // A sign-in comes before an approval, so that nobody approves what cannot be done.
    const connection = await connectionFor(this.#parts.connections, manifest, call);
    if (connection && 'kind' in connection) return connection;
    if (objection) return objection;

    // A skill's own code is told the person's groups, whether or not a rule names one.
    const groups = skill.source.kind === 'process' ? await this.#parts.directory.groupsOf(call.user) : [];
    const undoCall = shownUndoCall(skill, { ...call, input });
    const permits: Permit[] = [];
    const release = async (invocation?: Invocation): Promise<void> => {
      const releases = await Promise.allSettled(permits.map((permit) => permit.release(invocation)));
      for (const it of releases)
        if (it.status === 'rejected')
          this.#parts.log.warn({ run: call.run, err: it.reason }, 'A permit was not released');
    };
    for (const guard of this.#parts.guards) {
      const answer = await guard(skill, { ...call, input }).catch((error: unknown) =>
        release().then(() => Promise.reject(error)),
      );
      if (answer.kind !== 'permit') return release().then(() => answer);
      permits.push(answer);
    }

    const invoke = async (deadline: number): Promise<Invocation> => {
      const sharing = sharedChannels(this.#parts.channels(), asker);
      const sent = { ...call, ...opened.value, sharing, connection };
      const invocation = await dispatchCall(this.#parts, skill, sent, { ...asker.person, groups }, deadline);
      await release(this.#parts.closing?.aborted ? undefined : invocation);
      return opened.reseal(await afterReply(this.#parts.connections, manifest, sent, invocation));
    };
    return { kind: 'cleared', manifest, input, undoCall, invoke, abandon: release };
  }

  /** The first party whose approval a call with a completed input still lacks. */
  async unapprovedBy(skill: Skill, call: GateCall, who: Asker): Promise<Party | undefined> {
    const { manifest } = skill;
    const { input, provenance } = call;
    const asker = { ...who, templates: call.templates };
    // Rules read what the skill will get, or sealing a value would take it past them.
    const plain = openCall(manifest, call, this.#parts.key)?.value.input ?? input;
    const { policy } = judgedBy({ policy: await this.#parts.policy(), asker }, call.authority, manifest, plain);
    const fromTemplate = (effectOf(manifest, input) !== 'none' && call.approvers) || [];
    const approvers = [...fromTemplate, ...approversOf(policy, asker, manifest, plain)];
    const sent = { input, undoCall: shownUndoCall(skill, call) };
    return missingParty(manifest, sent, provenance, approvers, showsOwnResult(manifest, call.channel));
  }

  async #objection(skill: Skill, call: GateCall, asker: Asker, plain: Input): Promise<Verdict | undefined> {
    const { manifest } = skill;
    const policy = await this.#parts.policy();
    if (call.op === 'health') {
      const refusal = isAdmin(policy, asker.person) ? refusalOfSwitch(policy, manifest) : say('gate.healthForAdmins');
      return refusal ? refused(403, refusal) : undefined;
    }
    // A skill that an admin has turned off is off for clean-up too.
    const judged = judgedBy({ policy, asker }, call.authority, manifest, plain);
    const refusal =
      refusalOfSwitch(policy, manifest) ??
      (call.isRollback ? undefined : refusalOfSkill(judged.policy, judged.asker, manifest, plain));
    if (refusal) return refused(403, refusal);
    if (call.unasked && manifest.effect !== 'none') return refused(403, say('gate.unasked', { skill: manifest.id }));

    const unmade = faultOfUndo(skill, call);
    if (unmade) return refused(400, unmade);
    const faults = call.op === 'run' ? validate(manifest.input, plain) : [];
    if (faults.length > 0) {
      const explain = ({ field, message }: (typeof faults)[number]): Words =>
        manifest.sensitive.includes(field) || holdsSealed(call.input[field.replace(/\..*/, '')])
          ? say('gate.invalidSecret', { field })
          : message;
      return refused(400, list('sentences', faults.map(explain)));
    }

    // A bad canary does not wait for a second person.
    if (call.isRollback || call.user === SKILLHAND_ITSELF) return undefined;
    const party = await this.unapprovedBy(skill, call, asker);
    return party && { kind: 'unapproved', party };
  }
}
