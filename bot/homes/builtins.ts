import { declarationOf } from '../catalog/registry/declaration-of.ts';
import type { Skill } from '../catalog/registry/registry.ts';
import { parseManifest } from '../catalog/registry/to-manifest.ts';
import type { Engine } from '../engine/engine.ts';
import type { Invocation, Invoker } from '../engine/invoke/invoker.ts';
import { BusyError, messageOf } from '../errors.ts';
import type { Builtin } from '../operations/builtins/builtin.ts';
import { OPERATION_BUILTINS } from '../operations/builtins/index.ts';
import { STAND_INS } from '../operations/builtins/stand-ins.ts';
import { dispatch } from '../skill-api/dispatch.ts';
import { SLACK_BUILTINS } from '../slack/builtins/index.ts';
import type { SlackServices } from '../slack/builtins/slack-builtin.ts';

const BUILTINS: Builtin<SlackServices>[] = [...SLACK_BUILTINS, ...OPERATION_BUILTINS];

/** What the bot may have been started without. */
export type Has = Record<'workspace' | 'model', boolean> & { standIns?: boolean };

/** The skills that need Slack, the model or the bot's own records, as entries of the registry. */
export function builtinSkills(has: Has, builtins = BUILTINS): Skill[] {
  const absent: Partial<Record<keyof SlackServices, string>> = {
    ...(!has.workspace && { workspace: 'a Slack workspace (SLACK_BOT_TOKEN)' }),
    ...(!has.model && { modelFor: 'a model (SKILLHAND_MODEL)' }),
  };
  return builtins.map(({ id, services, definition }) => {
    const [domain = '', name = ''] = id.split('.');
    const manifest = parseManifest(domain, name, declarationOf(definition));
    return {
      manifest,
      isDefault: true,
      lacks: services.flatMap((it) => absent[it] ?? []),
      source: { kind: 'builtin' },
    };
  });
}

/** Half a domain of stand-ins would pretend to undo what a real skill did, so any skill of the team's ends them all. */
export function standInsBeside(skills: Skill[], has: Has): Skill[] {
  const domains = new Set(skills.map(({ manifest }) => manifest.domain));
  return builtinSkills(has, STAND_INS)
    .filter(({ manifest }) => !domains.has(manifest.domain))
    .map((skill) => ({
      ...skill,
      lacks: has.standIns ? [] : [`a skill ${skill.manifest.id} (the playground has a stand-in)`],
    }));
}

/**
 * Runs built-in skills in this process, by the same protocol as any other. One that lacks a service is off. One that
 * throws a `BusyError` is called again later, so it must not let one out after its effect.
 */
export function builtinInvoker(all: () => Partial<SlackServices>): Invoker {
  return async ({ manifest: { id } }, event) => {
    const builtin = [...BUILTINS, ...STAND_INS].find((it) => it.id === id);
    if (!builtin) return { kind: 'not_started', message: `${id} is not built into this release.` };

    const startedAt = performance.now();
    return new Promise<Invocation>((resolve) => {
      const lose = (cause: 'crash' | 'timeout', message: string): void => resolve({ kind: 'lost', cause, message });
      const timer = setTimeout(lose, Date.parse(event.context.deadline) - Date.now(), 'timeout', `${id} timed out.`);
      dispatch(builtin.definition, event, {}, grantedTo(builtin, all()))
        .then((reply) => resolve({ kind: 'replied', reply, durationMs: performance.now() - startedAt }))
        .catch((error: unknown) =>
          error instanceof BusyError
            ? resolve({ kind: 'not_started', message: error.message, retryAfterMs: error.retryAfterMs })
            : lose('crash', messageOf(error)),
        )
        .finally(() => clearTimeout(timer));
    });
  };
}

export function builtinRemarks(core: Pick<Engine, 'catalog'>, all: Partial<SlackServices>): Engine['remarksOn'] {
  return async (run, call) => {
    const skill = core.catalog().registry.resolve(call.skill);
    if (skill?.source.kind !== 'builtin' || skill.lacks.length > 0 || call.op !== 'run') return [];
    const builtin = BUILTINS.find(({ id }) => id === skill.manifest.id);
    return builtin?.remarks?.(call, run, grantedTo(builtin, all)) ?? [];
  };
}

function grantedTo({ services }: Builtin<SlackServices>, all: Partial<SlackServices>): SlackServices {
  return Object.fromEntries(services.map((name) => [name, all[name]])) as unknown as SlackServices;
}
