import { ROUTINE_WAIT } from '../../shared/campaigns/gates.ts';
import { BUDGET_FIELD, FLEET_SCOPE } from '../../shared/campaigns/limits.ts';
import { admissionOf } from '../../shared/campaigns/progress.ts';
import { listSome } from '../../shared/conditions/conditions.ts';
import type { Authority } from '../../shared/fleet/governance.ts';
import type { Reservation } from '../../shared/resources/ledger.ts';
import { lockedBy, screen, type Candidate } from './eligibility.ts';
import { inOrder } from './order.ts';
import { reservationFor, standingReservation, type RuledCase, type Ruling } from './ruling.ts';
import { casesOf, type Case, type LedgerState } from './state.ts';
import { Usage } from './usage.ts';

/** The braces, version and UID around the reservations. */
const LEDGER_FRAME_BYTES = 128;

/** Rules on every unsettled upgrade. */
export function rule(state: LedgerState, now: Date): RuledCase[] {
  const cases = casesOf(state);
  const { rulings, candidates } = screen(state, cases, now);
  if (!state.governance.block) {
    const room = new Room(state.governance, new Usage(state.members, state.governance.policy, now));
    for (const [id, ruling] of allot(room, cases, candidates)) rulings.set(id, ruling);
  }
  return cases.flatMap((item) => {
    const ruling = rulings.get(item.id);
    return ruling ? { ...item, ruling } : [];
  });
}

function allot(
  room: Room,
  cases: readonly Case[],
  candidates: readonly Candidate[],
): Map<string, Ruling> {
  const rulings = new Map<string, Ruling>();
  const open = new Set(candidates.map(({ item }) => item.id));
  for (const item of cases.filter(({ id }) => !open.has(id)))
    room.take(item.id, standingReservation(item));

  // A slot that nothing has claimed yet must still fit: a neighbour may have gone down since.
  const holders = candidates.filter(({ item }) => standingReservation(item));
  for (const holder of holders) {
    const refusal = room.overBudget(holder);
    rulings.set(holder.item.id, refusal ?? { kind: 'admit', slot: holder.slot });
    if (!refusal) room.take(holder.item.id, standingReservation(holder.item));
  }
  // One that does not fit may still be claimed before the revocation lands.
  for (const { item } of holders.filter(({ item }) => rulings.get(item.id)?.kind === 'wait')) {
    room.take(item.id, standingReservation(item));
  }

  const newlyLocked = new Map<string, string>();
  for (const candidate of inOrder(
    candidates.filter(({ item }) => !rulings.has(item.id)),
    cases,
  )) {
    const { item, slot, target } = candidate;
    const reservation = reservationFor(item, slot, admissionOf(item.upgrade).ticket + 1);
    const rival = newlyLocked.get(target.deviceUID);
    const refusal: Ruling | undefined = rival
      ? { kind: 'wait', hold: lockedBy(rival) }
      : (room.overBudget(candidate) ?? room.overCapacity(item.id, reservation));
    rulings.set(item.id, refusal ?? { kind: 'admit', slot });
    if (refusal) continue;
    room.take(item.id, reservation);
    newlyLocked.set(target.deviceUID, reservation?.campaignName ?? '');
  }
  return rulings;
}

/** What is left of the budgets, and of the ledger itself. */
class Room {
  readonly #authority: Authority;
  readonly #usage: Usage;
  #count = 0;
  #bytes = LEDGER_FRAME_BYTES;

  constructor(authority: Authority, usage: Usage) {
    this.#authority = authority;
    this.#usage = usage;
  }

  take(id: string, reservation: Reservation | undefined): void {
    if (!reservation) return;
    this.#usage.hold(reservation);
    this.#count += 1;
    this.#bytes += sizeOf(id, reservation);
  }

  overBudget({ item, slot, target, limits }: Candidate): Ruling | undefined {
    const full = this.#usage.fullBudgets(slot, target.topology, limits);
    // Staying with the budget that was named before spares a write for each waiting switch.
    const named = admissionOf(item.upgrade).waitingFor?.scope;
    const budget =
      full.find(({ down, limit }) => down.length >= limit) ??
      full.find(({ scope }) => scope === named) ??
      full[0];
    if (!budget) return undefined;

    const { scope, limit, down } = budget;
    const name = `${BUDGET_FIELD[slot]} of ${limit} for ${scope === FLEET_SCOPE ? 'the fleet' : scope}`;
    const hold =
      down.length >= limit
        ? {
            reason: 'AdmissionBlocked',
            message: `${name} is used up by switches that are down: ${listSome(down)}. Bring them back, or take them out of the fleet.`,
          }
        : {
            reason: ROUTINE_WAIT.budget,
            message: `${name} is in use.${down.length > 0 ? ` Down: ${listSome(down)}.` : ''}`,
          };
    return { kind: 'wait', hold, waitingFor: { slot, scope } };
  }

  overCapacity(id: string, reservation: Reservation | undefined): Ruling | undefined {
    const { maxActiveReservations, maxLedgerBytes } = this.#authority.policy;
    if (
      this.#count < maxActiveReservations &&
      this.#bytes + sizeOf(id, reservation) <= maxLedgerBytes
    )
      return undefined;
    return {
      kind: 'wait',
      hold: {
        reason: ROUTINE_WAIT.budget,
        message: "The ledger is at the policy's maxActiveReservations or maxLedgerBytes.",
      },
    };
  }
}

function sizeOf(id: string, reservation: Reservation | undefined): number {
  return Buffer.byteLength(JSON.stringify({ [id]: reservation }));
}
