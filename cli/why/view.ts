import type { NextStep } from '../campaign/view.ts';
import type { SwitchSummary } from '../overview/view.ts';

/** One link in a chain of causes. */
export interface Link {
  /** What it is about, such as `berlin-01 is down` or `campaign spring is Paused`. */
  readonly subject: string;
  readonly reason?: string;
  readonly message?: string;
  readonly because: readonly Link[];
}

/** What to do about a root cause. */
export interface Advice {
  /** A switch, campaign or namespace. */
  readonly about: string;
  readonly text: string;
  readonly commands: readonly NextStep[];
}

export interface Explanation extends SwitchSummary {
  /** Empty when nothing is wrong, and nothing is under way. */
  readonly causes: readonly Link[];
  readonly advice: readonly Advice[];
}
