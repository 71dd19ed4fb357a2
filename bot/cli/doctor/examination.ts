import { messageOf } from '../../errors.ts';

/** A `note` is for what is not set up, and need not be. Any message but that of an `ok` says what to do. */
export interface CheckResult {
  status: 'ok' | 'note' | 'failed';
  message: string;
}

export interface Finding extends CheckResult {
  check: string;
}

export const ok = (message: string): CheckResult => ({ status: 'ok', message });
export const note = (message: string): CheckResult => ({ status: 'note', message });
export const failed = (message: string): CheckResult => ({ status: 'failed', message });

/** Collects findings, and reports each as it comes, since some checks are slow. */
export class Examination {
  readonly findings: Finding[] = [];
  readonly #report: (finding: Finding) => void;

  constructor(report: (finding: Finding) => void) {
    this.#report = report;
  }

  /** Resolves to whether nothing failed. */
  async check(
    name: string,
    judge: () => CheckResult | CheckResult[] | Promise<CheckResult | CheckResult[]>,
  ): Promise<boolean> {
    const verdicts = await this.obtain(name, async () => [await judge()].flat());
    for (const verdict of verdicts ?? []) this.#add(name, verdict);
    return verdicts?.every(({ status }) => status !== 'failed') ?? false;
  }

  /** Gets what later checks need. An error is a failed check, and gives undefined. */
  async obtain<Value>(name: string, get: () => Value | Promise<Value>): Promise<Value | undefined> {
    try {
      return await get();
    } catch (error) {
      this.#add(name, failed(messageOf(error)));
      return undefined;
    }
  }

  /** For checks that stand on one that failed. They have not passed. */
  skip(...names: string[]): false {
    for (const name of names) this.#add(name, note('Not checked. Mend what failed above first.'));
    return false;
  }

  #add(check: string, verdict: CheckResult): void {
    const finding = { check, ...verdict };
    this.findings.push(finding);
    this.#report(finding);
  }
}
