export type Log = (message: string) => void;

/** Something wrong with an object, to be shown in its status. */
export class Problem extends Error {
  override readonly name = 'Problem';

  constructor(
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toProblem(error: unknown, reason: string): Problem {
  return error instanceof Problem ? error : new Problem(reason, messageOf(error));
}
