import { setTimeout as sleep } from 'node:timers/promises';
import { hardwareOf, planImageOf } from '../../infra/local/lab/fleet.ts';
import type { Image } from '../../infra/local/simulator/simulator.ts';
import { lacksCanary } from '../../shared/campaigns/gates.ts';
import { hasFailed, hasRelapsed, isSettled } from '../../shared/campaigns/progress.ts';
import { pods } from '../../shared/kube/kinds.ts';
import { rollouts, upgrades } from '../../shared/resources/kinds.ts';
import { LABEL } from '../../shared/resources/names.ts';
import type { Upgrade } from '../../shared/resources/upgrade.ts';
import { DRAIN_PLAN } from '../support/drained-site.ts';
import { eventually } from '../support/eventually.ts';
import type { TestLab } from '../support/lab.ts';
import type { History } from './history.ts';
import { FRESHNESS_SECONDS, VERSIONS, type Scenario } from './scenario.ts';

const MOST_RETRIES = 2;

/** The person who plans, approves and pauses the campaigns, and does what their statuses ask. */
export class Operator {
  readonly approvals: History['approvals'] = [];
  readonly log: [number, string][] = [];
  #username = '';
  #turn: Promise<unknown> = Promise.resolve();

  constructor(
    readonly bench: TestLab,
    readonly scenario: Scenario,
  ) {}

  /** One more campaign, of every switch, is planned and never approved. */
  async plan() {
    const { bench, scenario } = this;
    const unapproved = { name: 'unapproved', versions: VERSIONS.unapproved, targets: bench.names };
    this.#username = await bench.username();
    for (const { name, versions, targets } of [...scenario.campaigns, unapproved]) {
      const { down, downInSite, transfers } = scenario.budgets;
      const manifest = await bench.rolloutManifest(name, targets, {
        ...DRAIN_PLAN,
        ...{ image: undefined, targetVersion: undefined, canaries: undefined },
        images: await this.#imagesFor(targets, versions),
        rebootTimeoutSeconds: 60,
        checks: { deadlineSeconds: 30 },
        saveConfiguration: true,
        assumeSaved: true,
        health: {
          canarySoakSeconds: scenario.soakSeconds,
          waveSoakSeconds: scenario.soakSeconds,
          maxObservationAgeSeconds: FRESHNESS_SECONDS,
        },
        budgets: {
          maxUnavailable: down,
          maxConcurrentTransfers: transfers,
          domains: [{ topologyKey: LABEL.site, maxUnavailable: downInSite }],
        },
      });
      await bench.client.create(rollouts, manifest as never);
      await bench.untilPhase(name, 'AwaitingApproval');
    }
  }

  #imagesFor(targets: string[], versions: Record<string, string>) {
    const members = this.scenario.fleet.filter(({ name }) => targets.includes(name));
    return Promise.all(
      [...new Set(members.map(({ kind }) => kind))].map(async (kind) => {
        const family = kind ?? 'cat9k';
        const path = `/images/${versions[family]!}?family=${family}`;
        const image = await this.bench.simulator<Image>(path);
        return planImageOf({ ...image, imageFamily: hardwareOf(kind).family });
      }),
    );
  }

  async approve() {
    for (const { name, targets } of this.scenario.campaigns) {
      this.approvals.push({ at: Date.now(), campaign: name, targets });
      await this.bench.approve(name);
    }
  }

  async pause(campaign: string, awhile: () => Promise<unknown>) {
    await this.#control(campaign, true);
    await awhile();
    await this.#control(campaign, false);
  }

  /** Retries what has failed, until the signal aborts. In the storm, it skips only a switch that lacks its baseline. */
  async attend(signal: AbortSignal, isCalm: () => boolean) {
    while (!signal.aborted) {
      // The API server is down at times, and the next look will do.
      await this.#lookOnce(isCalm()).catch(() => undefined);
      await sleep(1500);
    }
  }

  async #lookOnce(isCalm: boolean) {
    const { client, namespace } = this.bench;
    const { items } = await client.list(upgrades, { namespace });
    for (const upgrade of items.filter((each) => !isSettled(each))) {
      const { blocked, recovery, resolution } = upgrade.status ?? {};
      const name = recovery?.outcome === 'Waiting' && /^Pod (\S+)/.exec(recovery.message)?.[1];
      const claimant = name && (await client.get(pods, { namespace, name }));
      if (claimant && !claimant.metadata.deletionTimestamp) {
        this.#note(`deletes Pod ${name}`);
        await client.delete(pods, claimant, { gracePeriodSeconds: 5 });
      } else if (!resolution && (hasFailed(upgrade) || (isCalm && hasRelapsed(upgrade))))
        await this.#recover(upgrade, isCalm);
      // The block stays in the status during the next transfer, whose copy must not be removed.
      else if (
        isCalm &&
        blocked?.message.includes('Remove that image') &&
        Date.now() < Date.parse(blocked.retryAt)
      )
        await this.#removeImages(upgrade.spec.deviceRef.name);
    }
    if (isCalm) await this.#cancelOvertaken();
  }

  /** Junos and SONiC take no image twice, so a killed Job can leave a copy that nothing can check. */
  async #removeImages(device: string) {
    this.#note(`removes the staged images of ${device}`);
    await this.bench.setFaults(device, 'erase-staged-images');
  }

  /** The newer campaign may take every canary of a cohort past the older one's version. */
  async #cancelOvertaken() {
    for (const approval of this.approvals) {
      const rollout = await this.bench.rollout(approval.campaign);
      if (!lacksCanary(rollout) || rollout.spec.control.cancel) continue;
      approval.cancelled = true;
      this.#note(`cancels ${approval.campaign}`);
      await this.bench.control(approval.campaign, { cancel: true });
    }
  }

  async #recover(upgrade: Upgrade, isCalm: boolean) {
    const { campaign, deviceRef } = upgrade.spec;
    const { spec, metadata } = await this.bench.rollout(campaign!.name);
    const own = spec.recoveries.filter(({ device }) => device === deviceRef.name);
    const last = spec.recoveries.findLastIndex(({ device }) => device === deviceRef.name);
    const { index = -1, outcome } = upgrade.status?.recovery ?? {};
    if (index < last || outcome === 'Waiting') return;

    const lacksBaseline = upgrade.status?.failureReason === 'NetworkRegression';
    // Skipping such a switch frees its slot, so that only its being degraded protects its site.
    const leavesDegraded = lacksBaseline && campaign!.target.wave > 0;
    // A canary that waited for the calm would leave the rest of the storm nothing to hit.
    const mayRetry = own.length < MOST_RETRIES + Number(isCalm) || (lacksBaseline && !isCalm);
    const retries = hasFailed(upgrade) && !leavesDegraded && mayRetry;
    if (!retries && !isCalm && !leavesDegraded) return;
    const request = {
      device: deviceRef.name,
      action: retries ? 'Retry' : 'Skip',
      requestedBy: this.#username,
      requestedAt: new Date().toISOString(),
      reason: 'Looked at it.',
    };
    this.#note(`asks to ${request.action} ${deviceRef.name} in ${metadata.name}`);
    await this.bench.patchRollout(metadata.name, { recoveries: [...spec.recoveries, request] });
  }

  #control(campaign: string, pause: boolean) {
    const send = async () => {
      const { spec, status } = await this.bench.rollout(campaign);
      if (status?.phase === 'Succeeded' || (spec.control.pause ?? false) === pause) return;
      const request = { requestedBy: this.#username, requestedAt: new Date().toISOString(), pause };
      await this.bench.patchRollout(campaign, {
        control: { ...request, revision: spec.control.revision + 1 },
      });
      this.#note(`${pause ? 'pauses' : 'resumes'} ${campaign}`);
    };
    return (this.#turn = this.#turn.then(() => eventually(send, { timeoutMs: 180_000 })));
  }

  #note(text: string) {
    this.log.push([Date.now(), `person  ${text}`]);
  }
}
