import type { Catalog } from '../../catalog/templates/catalog.ts';
import { allTools } from '../../engine/rights/offered.ts';
import { withoutCredentials } from '../../engine/secrets/credentials.ts';
import { withoutSealed } from '../../engine/secrets/sealed.ts';
import type { Tool } from '../../planner/planner.ts';
import { hideTypedSecrets } from '../../planner/typed-secrets.ts';

export type Conceal = <Value>(value: Value) => Value;

/** The fields that hold what a person typed. */
const TYPED = ['text', 'threadText', 'asked'];
const LINK = /https?:\/\/[^\s"'<>\\]+/g;
const SIGNATURE = /[?&](x-amz-signature|x-goog-signature|signature|sig)=/i;

/** Copies a JSON value without its sealed values, its credentials, its signed URLs, and any secret that was typed as `name=value`. */
export function concealer(catalog: Catalog): Conceal {
  const tools = takingSecrets(catalog);
  const hide = (field: string, value: unknown): unknown => {
    if (typeof value !== 'string' || !value.includes('=')) return value;
    const text = TYPED.includes(field) ? hideTypedSecrets(value, tools) : value;
    return text.replace(LINK, (link) => (SIGNATURE.test(link) ? '(signed URL)' : link));
  };
  return (value) => withoutSealed(withoutCredentials(JSON.parse(JSON.stringify(value, hide))));
}

/** A command as it was typed, less the values of sensitive parameters. */
export function withoutSecrets(catalog: Catalog, typed: string): string {
  return hideTypedSecrets(typed, takingSecrets(catalog));
}

function takingSecrets(catalog: Catalog): Tool[] {
  const skills = catalog.registry.skills.map(({ manifest }) => manifest);
  return [...new Set([...skills, ...allTools(catalog)])].filter(({ sensitive }) => sensitive?.length);
}
