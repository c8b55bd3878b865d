import { JOURNAL_LIMITS, type JournalLimits } from '../../shared/journal/pages.ts';
import type { WatchTuning } from '../../shared/kube/informer.ts';

export interface BridgeTuning {
  /** Hints and facts have separate shares of the requests in flight, so neither can starve. */
  readonly hintsInFlight: number;
  readonly factsInFlight: number;
  /** Generous, since hanging up on a synchronous Broker cancels the delivery. */
  readonly sendTimeoutMs: number;
  /** The backoff after a failed send. */
  readonly minRetryMs: number;
  readonly maxRetryMs: number;
  /** The backoff between hints at an object that stays unsettled or overdue. */
  readonly minReminderMs: number;
  readonly maxReminderMs: number;
  /** A reminder waits at least this long for each unsettled object of its kind, up to `maxReminderMs`. A kind's `queuedFacet` waits longer. */
  readonly reminderSpacingMs: number;
  /** Every object is hinted this often, whatever its state. */
  readonly sweepMs: number;
  /** The least time between two writes of the checkpoint. */
  readonly checkpointMs: number;
  /** How often the checkpoint is read at rest, to restore it if someone emptied it. */
  readonly checkpointRereadMs: number;
  /** The least time between two writes of the journal. */
  readonly journalMs: number;
  readonly journal: JournalLimits;
  /** An event counts as refused after this many failures while the Broker took others. */
  readonly failuresAmongSuccesses: number;
  readonly watch: Partial<WatchTuning>;
}

export const DEFAULT_TUNING: BridgeTuning = {
  hintsInFlight: 20,
  factsInFlight: 12,
  sendTimeoutMs: 60_000,
  minRetryMs: 200,
  maxRetryMs: 15_000,
  minReminderMs: 1000,
  maxReminderMs: 30_000,
  reminderSpacingMs: 50,
  sweepMs: 6 * 60 * 60 * 1000,
  checkpointMs: 2000,
  checkpointRereadMs: 60_000,
  journalMs: 1000,
  journal: JOURNAL_LIMITS,
  failuresAmongSuccesses: 20,
  watch: {},
};
