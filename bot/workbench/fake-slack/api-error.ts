/** A Web API call that Slack would refuse. `code` is Slack's own error string. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly code: string;
  readonly details: string[];

  constructor(code: string, details: string[] = []) {
    super(code);
    this.code = code;
    this.details = details;
  }
}
