export interface Result {
  /** `unknown` could not be checked, and does not fail the run. */
  readonly status: 'pass' | 'fail' | 'unknown';
  readonly detail: string;
  readonly fix?: string;
}

/** By the name that the report shows. */
export type Checks = Record<string, () => Result | Promise<Result>>;

export const pass = (detail: string): Result => ({ status: 'pass', detail });
export const fail = (detail: string, fix: string): Result => ({ status: 'fail', detail, fix });
export const unknown = (detail: string, fix: string): Result => ({
  status: 'unknown',
  detail,
  fix,
});
