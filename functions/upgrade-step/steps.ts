import { advance, setback, type Transition } from '../../events/transitions/upgrade.ts';
import { readClearance } from '../../shared/campaigns/clearance.ts';
import { withSwitch, type SwitchSession } from '../../shared/campaigns/switch-session.ts';
import { causeOf } from '../../shared/conditions/blocked.ts';
import type { Cause } from '../../shared/conditions/conditions.ts';
import type { Activation as Reply } from '../../shared/devices/gnoi-os.ts';
import { pods } from '../../shared/kube/kinds.ts';
import { devices, upgrades } from '../../shared/resources/kinds.ts';
import type { Activation, Upgrade } from '../../shared/resources/upgrade.ts';
import type { Context } from '../../shared/runtime/context.ts';
import { converge } from '../../shared/runtime/converge.ts';
import { View } from '../../shared/runtime/view.ts';
import { setStatus, type Write } from '../../shared/runtime/writes.ts';
import {
  claimActivation,
  judgeBoot,
  nextStep,
  requestTransfer,
  transferLoss,
  type Clock,
  type Reading,
} from './decide.ts';
import { acquire, readLease, releaseIfAbandoned } from './lease.ts';

const VERIFY_TIMEOUT_MS = 15_000;

/** Hardware first: a new boot time then always comes with a version from after that boot. */
async function readSwitch(session: SwitchSession): Promise<Reading> {
  const hardware = await session.identify();
  return { hardware, verification: await session.os.verify(VERIFY_TIMEOUT_MS) };
}

/** One look at one upgrade. */
export class UpgradeStep {
  readonly #context: Context;
  readonly #view: View;
  readonly #upgrade: Upgrade;

  constructor(context: Context, view: View, upgrade: Upgrade) {
    this.#context = context;
    this.#view = view;
    this.#upgrade = upgrade;
  }

  async take(): Promise<Write[]> {
    const lease = await readLease(this.#context, this.#view, this.#upgrade);
    const release = await releaseIfAbandoned(this.#context, this.#view, lease);
    if (release.length > 0) return release;

    const step = nextStep(this.#upgrade);
    if (step === 'none') return [];
    if (step === 'watch-transfer') return this.#watchTransfer();
    if (step === 'watch-boot') return this.#watchBoot();
    try {
      const clearance = await readClearance(this.#view, this.#upgrade, new Date());
      if (!clearance) return [];
      const acquisition = acquire(lease, this.#upgrade, new Date());
      if (acquisition.length > 0) return acquisition;
      return await withSwitch(this.#context, this.#view, clearance.device, async (session) => {
        const reading = await readSwitch(session);
        return step === 'activate'
          ? this.#activate(session, reading)
          : this.#advance(requestTransfer(this.#upgrade, reading, this.#clock()));
      });
    } catch (error) {
      return this.#advance(setback(this.#upgrade, causeOf(error), this.#clock()));
    }
  }

  async #watchTransfer(): Promise<Write[]> {
    const claimant = this.#upgrade.status?.transfer?.pod;
    const pod =
      claimant &&
      (await this.#view.get(pods, { namespace: this.#context.namespace, name: claimant.name }));
    const loss = transferLoss(this.#upgrade, pod, new Date());
    return this.#advance(loss && setback(this.#upgrade, loss, this.#clock()));
  }

  async #activate(session: SwitchSession, reading: Reading): Promise<Write[]> {
    const { client, pod, stopping, log } = this.#context;
    const claim = claimActivation(this.#upgrade, reading, pod, this.#clock());
    const activation = claim.change?.activation;
    if (!activation) return this.#advance(claim);
    // Reading the switch took time, in which someone may have paused the campaign.
    if (stopping.aborted || !(await readClearance(new View(client), this.#upgrade, new Date())))
      return [];

    // Only the one process whose claim is stored gets past this line, and it does so once.
    await this.#view.apply(this.#advance(claim));
    const reply = await session.os.activate({ version: activation.version });
    log.info({ upgrade: this.#upgrade.metadata.name, outcome: reply.outcome }, 'activate sent');
    await converge(this.#context, async (view) =>
      this.#recordReply(await view.get(upgrades, this.#upgrade.metadata), activation, reply),
    );
    return [];
  }

  #recordReply(upgrade: Upgrade | undefined, { ticket }: Activation, reply: Reply): Write[] {
    const activation = upgrade?.status?.activation;
    if (!upgrade || activation?.ticket !== ticket || nextStep(upgrade) !== 'watch-boot') return [];
    if (reply.outcome !== 'refused') {
      return setStatus(upgrades, upgrade, {
        activation: { ...activation, reply: reply.outcome === 'accepted' ? 'Accepted' : 'Unknown' },
      });
    }
    // The switch makes room by itself, so a staged image may be gone by now.
    const stagedVersion =
      reply.reason === 'VersionNotInstalled' ? undefined : upgrade.status?.stagedVersion;
    const unstaged = { ...upgrade, status: { ...upgrade.status, stagedVersion } };
    return advance(unstaged, setback(unstaged, reply, this.#clock()), new Date());
  }

  async #watchBoot(): Promise<Write[]> {
    const { spec, status } = this.#upgrade;
    const device = await this.#view.get(devices, {
      namespace: this.#context.namespace,
      name: spec.deviceRef.name,
    });
    const gone: Cause = { reason: 'TargetDeleted', message: 'Its CiscoDevice is gone.' };
    const seen = device
      ? await withSwitch(this.#context, this.#view, device, readSwitch).catch(causeOf)
      : gone;
    return this.#advance(
      status?.activation && judgeBoot(this.#upgrade, status.activation, seen, new Date()),
    );
  }

  #advance(transition: Transition | undefined): Write[] {
    return transition ? advance(this.#upgrade, transition, new Date()) : [];
  }

  #clock(): Clock {
    return { now: new Date(), pollSeconds: this.#context.settings.pollIntervalSeconds };
  }
}
