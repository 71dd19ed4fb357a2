/** A declaration that cannot become a manifest. */
export class ManifestError extends Error {
  override readonly name = 'ManifestError';
  /** A dotted path, such as `uses.network`. */
  readonly field: string;
  /** What is wrong, and how to put it right. */
  readonly fix: string;

  constructor(field: string, fix: string) {
    super(`${field}: ${fix}`);
    this.field = field;
    this.fix = fix;
  }
}
