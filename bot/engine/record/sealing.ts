/** Each way by which a credential enters a run. It is sealed for the run's requester before anything is stored. */

import type { Input } from '../../catalog/registry/json-schema.ts';
import { callsOf, findTemplate } from '../../catalog/templates/catalog.ts';
import type { Round } from '../../planner/planner.ts';
import type { Core } from '../core.ts';
import { mapCredentials } from '../secrets/credential-shapes.ts';
import { sealCredentials, sealText } from '../secrets/credentials.ts';
import type { Request } from './request.ts';

type Sealer = Pick<Core, 'key' | 'catalog'>;

export function sealRequest(core: Sealer, request: Request): Request {
  const { user, ask } = request;
  if (ask.kind !== 'template') return { ...request, ask: sealCredentials(core.key, user, ask) };
  return { ...request, ask: { ...ask, input: sealParameters(core, user, ask.template, ask.input) } };
}

/** A parameter is a credential if a step puts it, as it is, where one goes. */
export function sealParameters({ key, catalog }: Sealer, user: string, name: string, given: Input): Input {
  const template = findTemplate(catalog(), name);
  const values = sealCredentials(key, user, given);
  mapCredentials(template ? callsOf(template).map(({ input }) => input) : [], (place) => {
    for (const [, parameter = ''] of place.matchAll(/\{\{ *(\w+) *\}\}/g)) {
      const value = values[parameter];
      const isFiltered = new RegExp(`\\b${parameter} *(\\||[=!]=)`).test(JSON.stringify(template?.steps));
      if (typeof value === 'string' && value && !isFiltered) values[parameter] = sealText(key, user, value);
    }
    return place;
  });
  return values;
}

/** What an expression will give is sealed by the gate, once it is known. */
export function sealLiterals<Steps>({ key }: Sealer, user: string, steps: Steps): Steps {
  return mapCredentials(steps, (secret) => (/\{[{%]|[%}]\}/.test(secret) ? secret : sealText(key, user, secret)));
}

/** The model's words for people stay whole, as a link in them would not work without its token. */
export function sealRound({ key }: Sealer, user: string, round: Round): Round {
  return { ...sealCredentials(key, user, round), answer: round.answer, question: round.question };
}
