/** `{{ name }}` is a reference and nothing more: there are no filters, so its place alone decides how it is escaped. */
export const PLACEHOLDER = /\{\{\s*([A-Za-z_]\w*(?:\.[\w-]+)*)\s*\}\}/g;

/** What a skill may read of its call, beside its parameters. */
export const CONTEXT_REFERENCES = ['idempotency_key', 'run_id', 'channel', 'user.id', 'user.email'].map(
  (name) => `context.${name}`,
);

export function referencesIn(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].map(([, reference = '']) => reference);
}

/** The reference, if the text is that and nothing else. Its value then keeps its type, and may be absent. */
export function soleReference(text: string): string | undefined {
  const [first] = text.matchAll(PLACEHOLDER);
  return first?.[0] === text ? first[1] : undefined;
}

/** Follows a dotted path, such as `items.0.id`, through own properties. */
export function valueAt(root: unknown, path: string): unknown {
  let value = root;
  for (const key of path.split('.')) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
    value = Reflect.get(value, key);
  }
  return value;
}

/** Splits a declared URL into what decides the server, which is an origin or a setting, and the path. */
export function splitUrl(url: string): { base: string; path: string } | undefined {
  const [, base, path = ''] = /^(https?:\/\/[^/\\?#@{}\s]+|\{\{\s*env\.\w+\s*\}\})(\/.*)?$/.exec(url) ?? [];
  return base === undefined ? undefined : { base, path };
}

/** One text of the file that may hold placeholders. */
export interface Place {
  field: string;
  text: string;
  /** Whether it needs a value for each of its placeholders, even for one that stands alone. */
  needsValues?: boolean;
  /** Whether an absent value is fine anywhere in it. */
  takesNull?: boolean;
  seesOutput?: boolean;
}
