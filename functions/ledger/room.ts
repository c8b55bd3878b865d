import { ROUTINE_WAIT } from '../../shared/campaigns/gates.ts';
import { admissionOf, hasFailed, hasRelapsed } from '../../shared/campaigns/progress.ts';
import { describeBudget } from '../../shared/campaigns/scheduling/budgets.ts';
import {
  outagesAt,
  Usage,
  type FullBudget,
  type Request,
} from '../../shared/campaigns/scheduling/usage.ts';
import { listSome, type Cause } from '../../shared/conditions/conditions.ts';
import type { Authority } from '../../shared/fleet/governance.ts';
import type { Member } from '../../shared/fleet/members.ts';
import type { Reservation } from '../../shared/resources/ledger.ts';
import type { Candidate, Screening } from './eligibility.ts';
import { reservationFor, type Ruling } from './ruling.ts';
import type { Case } from './state.ts';

/** The braces, version and UID around the reservations. */
const LEDGER_FRAME_BYTES = 128;

export function nextReservation({ item, slot }: Candidate): Reservation {
  return reservationFor(item, slot, admissionOf(item.upgrade).ticket + 1);
}

/** What is left of the budgets, and of the ledger itself. */
export class Room {
  readonly #authority: Authority;
  readonly #screening: Screening;
  readonly #usage: Usage;
  /** Scopes that are being left to drain for a campaign, by slot. */
  readonly #promised = new Map<string, Candidate>();
  /** Answers by line and named scope, until the next slot is taken. All in a line are healthy, and so alike. */
  readonly #full: Record<Request['slot'], Map<string, Map<string, Ruling | undefined>>> = {
    transfer: new Map(),
    unavailability: new Map(),
  };
  #count = 0;
  #bytes = LEDGER_FRAME_BYTES;

  constructor(authority: Authority, screening: Screening, members: readonly Member[], now: Date) {
    this.#authority = authority;
    this.#screening = screening;
    this.#usage = new Usage(outagesAt(members, authority.policy, now));
  }

  take(item: Case, reservation: Reservation | undefined): void {
    if (!reservation) return;
    const { budgets } = item.rollout
      ? this.#screening.requestOf(item, item.rollout, this.#authority)
      : {};
    this.#usage.hold(reservation.slot, item.seat, {
      budgets,
      failed: hasFailed(item.upgrade) || hasRelapsed(item.upgrade),
    });
    this.#record(item.id, reservation);
  }

  /** Counts a slot that is no upgrade's. */
  occupy(id: string, reservation: Reservation): void {
    this.#usage.hold(reservation.slot, reservation);
    this.#record(id, reservation);
  }

  /** Why there is no room for such a slot. */
  holdOn(request: Request, id: string, reservation: Reservation): Cause | undefined {
    const [budget] = this.#usage.fullBudgets(request);
    if (budget) return holdOver(request.slot, budget);
    const message = this.#promiseOver(request) ?? this.#overflow(id, reservation);
    return message === undefined ? undefined : { reason: ROUTINE_WAIT.budget, message };
  }

  /** A campaign with tight budgets would starve beside one with wide ones, so the others wait for it. */
  promise(candidates: readonly Candidate[]): void {
    for (const candidate of candidates) {
      const full = this.#usage.fullBudgets(candidate);
      if (full.length === 0 || full.some(isStuck)) continue;
      for (const { scope } of full) this.#promised.set(`${candidate.slot} ${scope}`, candidate);
      return;
    }
  }

  overBudget(candidate: Candidate): Ruling | undefined {
    const { item, slot } = candidate;
    // Staying with the budget that was named before spares a write for each waiting switch.
    const named = admissionOf(item.upgrade).waitingFor?.scope ?? '';
    const inLine = this.#full[slot].get(item.line) ?? new Map<string, Ruling | undefined>();
    this.#full[slot].set(item.line, inLine);
    if (!inLine.has(named)) inLine.set(named, this.#waitOf(candidate, named));
    return inLine.get(named);
  }

  #record(id: string, reservation: Reservation): void {
    this.#count += 1;
    this.#bytes += sizeOf(id, reservation);
    this.#full[reservation.slot].clear();
  }

  #waitOf(candidate: Candidate, named: string): Ruling | undefined {
    const { slot } = candidate;
    const full = this.#usage.fullBudgets(candidate);
    const budget = full.find(isStuck) ?? full.find(({ scope }) => scope === named) ?? full[0];
    if (!budget) return undefined;
    return {
      kind: 'wait',
      hold: holdOver(slot, budget),
      waitingFor: { slot, scope: budget.scope },
    };
  }

  /** Why a new reservation cannot be made. */
  refusal(candidate: Candidate): Ruling | undefined {
    const over = this.overBudget(candidate);
    if (over) return over;
    const message =
      this.#promiseOver(candidate) ?? this.#overflow(candidate.item.id, nextReservation(candidate));
    return message === undefined
      ? undefined
      : { kind: 'wait', hold: { reason: ROUTINE_WAIT.budget, message } };
  }

  #promiseOver({ scopes, slot, campaign }: Request): string | undefined {
    const ahead = scopes
      .map((scope) => this.#promised.get(`${slot} ${scope}`))
      .find((other) => other && other.campaign !== campaign);
    return ahead && `It is the turn of campaign ${ahead.item.rollout?.metadata.name ?? ''}.`;
  }

  #overflow(id: string, reservation: Reservation): string | undefined {
    const { maxActiveReservations, maxLedgerBytes } = this.#authority.policy;
    const fits =
      this.#count < maxActiveReservations &&
      this.#bytes + sizeOf(id, reservation) <= maxLedgerBytes;
    return fits
      ? undefined
      : "The ledger is at the policy's maxActiveReservations or maxLedgerBytes.";
  }
}

function holdOver(slot: Request['slot'], budget: FullBudget): Cause {
  const { down, peers } = budget;
  const waits = `Waiting for ${describeBudget(slot, budget)}.`;
  return isStuck(budget)
    ? {
        reason: peers ? 'PeerUnhealthy' : 'AdmissionBlocked',
        message: `${waits} It is used up by switches that are down or have failed: ${listSome(down)}. Bring them back, or take them out of the fleet.`,
      }
    : {
        reason: peers ? ROUTINE_WAIT.peer : ROUTINE_WAIT.budget,
        message: down.length > 0 ? `${waits} Down: ${listSome(down)}.` : waits,
      };
}

function isStuck({ down, limit }: FullBudget): boolean {
  return down.length >= limit;
}

function sizeOf(id: string, reservation: Reservation): number {
  return Buffer.byteLength(JSON.stringify({ [id]: reservation }));
}
