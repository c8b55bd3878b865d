import { isFinished, nextSlot } from '../../shared/campaigns/progress.ts';
import { RequestQueue, type Pending } from '../../shared/campaigns/scheduling/order.ts';
import { ROUTINE_WAIT } from '../../shared/campaigns/gates.ts';
import type { Rollout } from '../../shared/resources/rollout.ts';
import type { Slot } from '../../shared/resources/upgrade-fields.ts';
import { lockedBy, Screening, type Candidate } from './eligibility.ts';
import type { MaintenanceDesk } from './maintenance.ts';
import { nextReservation, Room } from './room.ts';
import { standingReservation, type RuledCase, type Ruling } from './ruling.ts';
import { casesOf, type Case, type LedgerState } from './state.ts';

const IN_LINE: Ruling = {
  kind: 'wait',
  hold: { reason: ROUTINE_WAIT.budget, message: 'Waiting for its turn.' },
};

/** Rules on every unsettled upgrade. */
export function rule(state: LedgerState, desk: MaintenanceDesk, now: Date): RuledCase[] {
  const { governance, members } = state;
  const cases = casesOf(state);
  const screening = new Screening(state, now);
  const rulings = new Map<Case, Ruling>();
  const candidates: Candidate[] = [];
  for (const item of cases) {
    const judgement = screening.judge(item);
    const hold = desk.holdOn(item.seat.deviceUID);
    if ('kind' in judgement) rulings.set(item, judgement);
    else if (hold) rulings.set(item, { kind: 'wait', hold });
    else candidates.push(judgement);
  }
  if (!governance.block) {
    const room = new Room(governance, screening, members, now);
    for (const item of rulings.keys()) room.take(item, standingReservation(item));
    desk.confirm(room, governance);
    confirmHolders(
      room,
      candidates.filter(({ item }) => standingReservation(item)),
      rulings,
    );
    // Reboots first: they free a lock, where a transfer takes one.
    const newlyLocked = new Map<string, string>();
    for (const slot of ['unavailability', 'transfer'] as const) {
      const asking = candidates.filter(
        (candidate) => candidate.slot === slot && !rulings.has(candidate.item),
      );
      share(room, contendersOf(asking, cases), { rulings, newlyLocked });
    }
    desk.admit(room, governance, newlyLocked);
  } else desk.refuseAll(governance.block);
  return [...rulings].map(([item, ruling]) => Object.assign(item, { ruling }));
}

/** A slot that nothing has claimed yet must still fit: a neighbour may have gone down since. */
function confirmHolders(
  room: Room,
  holders: readonly Candidate[],
  rulings: Map<Case, Ruling>,
): void {
  const refused: Case[] = [];
  for (const holder of holders) {
    const refusal = room.overBudget(holder);
    rulings.set(holder.item, refusal ?? { kind: 'admit', slot: holder.slot });
    if (refusal) refused.push(holder.item);
    else room.take(holder.item, standingReservation(holder.item));
  }
  // One that does not fit may still be claimed before the revocation lands.
  for (const item of refused) room.take(item, standingReservation(item));
}

interface Contender {
  readonly candidates: readonly Candidate[];
  readonly queue: RequestQueue<Candidate>;
  readonly lastStarted: string;
  held: number;
}

/** Those that hold no slot, which is most, are counted by their line. */
function backlogOf(cases: readonly Case[]): Pending[] {
  const holders: Pending[] = [];
  const [unstaged, ready] = [new Map<string, Pending>(), new Map<string, Pending>()];
  for (const item of cases.filter(({ upgrade }) => !isFinished(upgrade))) {
    const { scopes } = item.seat;
    const holds = standingReservation(item)?.slot;
    const staged = nextSlot(item.upgrade) === 'unavailability';
    const lines = staged ? ready : unstaged;
    if (holds) holders.push({ scopes, holds, staged });
    else lines.set(item.line, { scopes, staged, count: (lines.get(item.line)?.count ?? 0) + 1 });
  }
  return [...holders, ...unstaged.values(), ...ready.values()];
}

function contendersOf(asking: readonly Candidate[], cases: readonly Case[]): Contender[] {
  const contender = (rollout: Rollout | undefined, slot: Slot): Contender => {
    const candidates = asking
      .filter(({ item }) => item.rollout === rollout)
      .sort((a, b) => (a.deviceName < b.deviceName ? -1 : 1));
    const own = cases.filter((item) => item.rollout === rollout);
    return {
      candidates,
      queue: new RequestQueue(candidates, backlogOf(own)),
      lastStarted:
        rollout?.status?.measured?.lastStarted[slot] ?? rollout?.metadata.creationTimestamp ?? '',
      held: own.filter((item) => standingReservation(item)?.slot === slot).length,
    };
  };
  return [...new Map(asking.map(({ item, slot }) => [item.rollout, slot]))].map(([rollout, slot]) =>
    contender(rollout, slot),
  );
}

/** Campaigns take turns: the one that holds least goes first, and among equals the one that has waited longest. */
function share(
  room: Room,
  contenders: readonly Contender[],
  { rulings, newlyLocked }: { rulings: Map<Case, Ruling>; newlyLocked: Map<string, string> },
): void {
  const refusalOf = (candidate: Candidate): Ruling | undefined => {
    const rival = newlyLocked.get(candidate.deviceUID);
    return rival === undefined ? room.refusal(candidate) : { kind: 'wait', hold: lockedBy(rival) };
  };
  const inTurn = (a: Contender, b: Contender): number =>
    a.held - b.held || a.lastStarted.localeCompare(b.lastStarted);
  const active = contenders.toSorted(inTurn);
  for (let next = active.shift(); next; next = active.sort(inTurn).shift()) {
    const candidate = next.queue.take((each) => !room.refusal(each));
    if (!candidate) {
      if (next.held === 0) room.promise(next.candidates);
      continue;
    }
    active.push(next);
    if (newlyLocked.has(candidate.deviceUID)) continue;
    rulings.set(candidate.item, { kind: 'admit', slot: candidate.slot });
    room.take(candidate.item, nextReservation(candidate));
    newlyLocked.set(candidate.deviceUID, candidate.item.rollout?.metadata.name ?? '');
    next.held += 1;
  }
  for (const candidate of contenders
    .flatMap(({ candidates }) => candidates)
    .filter(({ item }) => !rulings.has(item))) {
    rulings.set(candidate.item, refusalOf(candidate) ?? IN_LINE);
  }
}
