import { setTimeout as sleep } from 'node:timers/promises';
import { admissionOf, hasOpenGrant } from '../../shared/campaigns/progress.ts';
import { upgrades } from '../../shared/resources/kinds.ts';
import { LABEL } from '../../shared/resources/names.ts';
import type { Upgrade } from '../../shared/resources/upgrade.ts';
import type { TestLab } from '../support/lab.ts';
import type { ApiProxy } from './api-proxy.ts';
import type { Operator } from './operator.ts';

const LONGEST_WAIT_FOR_SLOT_MS = 40_000;
const LONGEST_HOLD_MS = 8000;

const campaignOf = ({ spec }: Upgrade) => spec.campaign!.name;
const siteOf = ({ spec }: Upgrade) => spec.campaign!.target.topology[LABEL.site];
const awaitsReboot = (upgrade: Upgrade) =>
  admissionOf(upgrade).waitingFor?.slot === 'unavailability';
const mayReboot = (upgrade: Upgrade) =>
  hasOpenGrant(upgrade) && admissionOf(upgrade).slot === 'unavailability';

/**
 * Makes the ledger's two replicas give one slot to two switches. They decide alike on the same
 * evidence, so chance almost never does it. One campaign is paused until a replica writes the other's
 * reservation. That write is held, the campaign is resumed, and the second replica chooses anew.
 */
export class Contest {
  /** How many times a held write went on after the slot had been granted to another. */
  count = 0;
  /** Any other pause would spoil it. */
  isSet = false;
  #lastServed: string | undefined;

  constructor(
    readonly bench: TestLab,
    readonly operator: Operator,
    readonly proxy: ApiProxy,
  ) {}

  async #upgrades() {
    const { client, namespace } = this.bench;
    return client.list(upgrades, { namespace }).then(
      ({ items }) => items,
      () => [],
    );
  }

  /** Stages one, if switches of two campaigns in one site are waiting to reboot. */
  async attempt(note: (text: string) => void) {
    const all = await this.#upgrades();
    const waiting = all.filter(awaitsReboot);
    const rivalOf = (one: Upgrade) =>
      waiting.find(
        (other) => campaignOf(other) !== campaignOf(one) && siteOf(other) === siteOf(one),
      );
    // Campaigns take turns, so the rival is the one that did not have the last slot.
    this.#lastServed = all.filter(mayReboot).map(campaignOf).at(-1) ?? this.#lastServed;
    const contenders = waiting.filter(rivalOf);
    const first = contenders.find((each) => campaignOf(each) === this.#lastServed);
    if (!first) return;
    const rival = campaignOf(rivalOf(first)!);
    const reserves = (body: string) => {
      const { reservations } = JSON.parse(JSON.parse(body).data['ledger.json']);
      return contenders.some(
        (each) =>
          campaignOf(each) !== rival && reservations[each.metadata.uid]?.slot === 'unavailability',
      );
    };

    this.isSet = true;
    const trap = this.proxy.trapLedgerWrite(reserves);
    let isCaught = false as boolean;
    await this.operator.pause(rival, async () => {
      isCaught = await Promise.race([
        trap.caught,
        sleep(LONGEST_WAIT_FOR_SLOT_MS, false, { ref: false }),
      ]);
    });
    if (isCaught && (await this.#grants(contenders.filter((each) => campaignOf(each) === rival)))) {
      this.count++;
      note(`lets a late write of the ledger go, after a grant to ${rival}`);
    }
    trap.release();
    // The late replica gets its time to act on what it believes.
    await sleep(isCaught ? 2000 : 0);
    this.isSet = false;
  }

  async #grants(rivals: Upgrade[]) {
    const uids = rivals.map(({ metadata }) => metadata.uid);
    for (const end = Date.now() + LONGEST_HOLD_MS; Date.now() < end;) {
      await sleep(200);
      if (
        (await this.#upgrades()).some((each) => mayReboot(each) && uids.includes(each.metadata.uid))
      )
        return true;
    }
    return false;
  }
}
