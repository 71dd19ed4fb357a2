import { type Catalog, findTemplate } from '../../../catalog/templates/catalog.ts';
import { list, say, type Words } from '../../../language/line.ts';
import type { Brief, Round } from '../../../planner/planner.ts';
import { createRouter } from '../../../planner/router/create-router.ts';
import { coverage } from '../../../planner/router/lexical-index.ts';
import type { Router } from '../../../planner/router/router.ts';
import type { Engine } from '../../engine.ts';
import type { RunEvent } from '../../record/events.ts';
import type { Run } from '../../record/run.ts';
import { refusalOfTemplate, toolsThatAreOff } from '../../rights/offered.ts';
import { refusalOfSkill } from '../../rights/rights.ts';
import { failure } from './failure.ts';

/** It reads words alone, and is made only once a request has found nothing. */
const routers = new WeakMap<Catalog, Router>();

/**
 * A first round that calls nothing may have missed a skill that is off. Without a model that is the whole answer, and
 * under a model's words it is a note.
 */
export async function missedAsOff(engine: Engine, run: Run, brief: Brief, round: Round): Promise<RunEvent[]> {
  const isByModel = round.by === 'model';
  const isAtALoss = isByModel ? !round.failure : !round.answer;
  if (!isAtALoss || round.nominations.length > 0 || brief.rounds.length > 0 || brief.unasked) return [];
  const why = await whyOff(engine, run, brief);
  if (!why) return [];
  engine.log.warn({ run: run.id }, `A request was for something that is off. ${why}`);
  const words = list('sentences', [why, say('catalog.offAskAdmin')]);
  return isByModel ? [{ type: 'noted', note: words }] : failure(words);
}

/** It must account for more of the request than a skill that is on. Nobody is told of what they could not use anyway. */
async function whyOff(engine: Engine, run: Run, { text, shortlist, tools }: Brief): Promise<Words | undefined> {
  const catalog = engine.catalog();
  const off = toolsThatAreOff(catalog);
  const router = routers.get(catalog) ?? createRouter(off);
  routers.set(catalog, router);
  const { fits, candidates } = await router.shortlist({ text, top: 1 });
  const meant = off.find(({ id }) => id === candidates[0]?.id);
  const rival = shortlist.fits && tools.get(shortlist.candidates[0]?.id ?? '');
  if (!fits || !meant || (rival && coverage(rival, text) >= coverage(meant, text))) return undefined;
  const { id: name, keywords } = meant;
  // A few words of its description alone are a coincidence.
  if (coverage({ id: name, keywords, description: '' }, text) === 0) return undefined;
  const [policy, asker] = await Promise.all([engine.policy(), engine.gate.asker(run.request)]);
  const skill = catalog.registry.resolve(name);
  if (skill)
    return refusalOfSkill(policy, asker, skill.manifest) ? undefined : say('catalog.off', { name, lacks: skill.lacks });
  const template = findTemplate(catalog, meant.template ?? '');
  if (!template || refusalOfTemplate(catalog, policy, asker, template)) return undefined;
  return say('catalog.off', { name: template.name, lacks: template.lacks });
}
