import { cablingOf } from '../../shared/cabling/map.ts';
import { longestRebootOf } from '../../shared/campaigns/gates.ts';
import { effectiveLimits } from '../../shared/campaigns/limits.ts';
import { hasSucceeded, isSettled, isWatched, nextSlot } from '../../shared/campaigns/progress.ts';
import { estimatedTransferSeconds } from '../../shared/campaigns/rates.ts';
import { ringOf, siteOf } from '../../shared/campaigns/rings.ts';
import { budgetsBeside, scopesOf } from '../../shared/campaigns/scheduling/budgets.ts';
import { forecast, type Forecast } from './forecast.ts';
import type { ForecastSwitch } from './forecast-runners.ts';
import { heldSlot, outagesAt } from '../../shared/campaigns/scheduling/usage.ts';
import type { Member } from '../../shared/fleet/members.ts';
import type { Policy } from '../../shared/resources/policy.ts';
import type { Rollout, RolloutStatus } from '../../shared/resources/rollout.ts';
import type { Upgrade } from '../../shared/resources/upgrade.ts';
import { freezesOver } from '../../shared/campaigns/freezes.ts';
import type { Freeze } from '../../shared/resources/freeze.ts';
import { forecastCabling } from './forecast-cabling.ts';
import type { TargetProgress } from './target-progress.ts';

const REFRESH_MS = 60_000;

/** A forecast reads the whole fleet, and plays every target, so the larger job sets the pause. */
const PAUSE_MS = { perMember: 40, perTarget: 100 };

export function unfinishedCount({ status }: Rollout, upgrades: readonly Upgrade[]): number {
  return (
    (status?.counts?.total ?? 0) -
    upgrades.filter((upgrade) => isSettled(upgrade) && !upgrade.spec.campaign?.target.intermediate)
      .length
  );
}

export function isForecastDue(rollout: Rollout, upgrades: readonly Upgrade[], now: Date): boolean {
  const { phase, forecast: last, counts } = rollout.status ?? {};
  if (phase !== 'Executing' && phase !== 'Soaking') return false;
  if (!last) return true;
  const age = now.getTime() - Date.parse(last.computedAt);
  const pauseMs = Math.max(
    (last.fleetSize ?? 0) * PAUSE_MS.perMember,
    (counts?.total ?? 0) * PAUSE_MS.perTarget,
  );
  return (
    age > pauseMs && (age > REFRESH_MS || last.remaining !== unfinishedCount(rollout, upgrades))
  );
}

export function measure(upgrades: readonly Upgrade[]): RolloutStatus['measured'] {
  const spans = (pick: (upgrade: Upgrade) => [string | undefined, string | undefined]): number[] =>
    upgrades
      .map(pick)
      .flatMap(([from, to]) => (from && to ? (Date.parse(to) - Date.parse(from)) / 1000 : []));
  const mean = (values: number[]): number | undefined =>
    values.length > 0 ? Math.ceil(values.reduce((a, b) => a + b) / values.length) : undefined;
  const latest = (times: (string | undefined)[]): string | undefined =>
    times
      .filter((time) => time !== undefined)
      .sort()
      .at(-1);

  const transfers = spans(({ status }) => [
    status?.transfer?.requestedAt,
    status?.transfer?.finishedAt,
  ]);
  // The time that a person took to retry a switch is not the time of its reboot.
  const reboots = spans((upgrade) => [
    upgrade.status?.activation?.claimedAt,
    hasSucceeded(upgrade) && !upgrade.status?.recovery ? upgrade.status?.completedAt : undefined,
  ]);
  return {
    transferSeconds: mean(transfers),
    rebootSeconds: mean(reboots),
    longestRebootSeconds: reboots.length > 0 ? Math.ceil(Math.max(...reboots)) : undefined,
    lastStarted: {
      transfer: latest(upgrades.map(({ status }) => status?.transfer?.requestedAt)),
      unavailability: latest(upgrades.map(({ status }) => status?.activation?.claimedAt)),
    },
  };
}

function holdingOf(upgrade: Upgrade | undefined, now: number): ForecastSwitch['holding'] {
  const slot = upgrade && heldSlot(upgrade);
  const since =
    slot === 'transfer'
      ? upgrade?.status?.transfer?.requestedAt
      : upgrade?.status?.activation?.claimedAt;
  return slot && { slot, since: since ? Date.parse(since) : now };
}

export interface CampaignToForecast {
  readonly rollout: Rollout;
  readonly policy: Policy;
  readonly members: readonly Member[];
  readonly freezes?: readonly Freeze[];
  /** The switches that have yet to finish. */
  readonly remaining: readonly (Pick<TargetProgress, 'target'> & Partial<TargetProgress>)[];
  readonly begunSites?: readonly string[];
  readonly effort?: number;
}

/** How the rest of a campaign would go from now, by measured times where there are any. */
export function forecastCampaign(
  { rollout, policy, members, freezes = [], remaining, begunSites, effort }: CampaignToForecast,
  now: Date,
): Forecast {
  const { plan, activationApproval } = rollout.spec;
  const { measured, failures = [], openWave = 0, wait } = rollout.status ?? {};
  const limits = effectiveLimits(rollout, policy);
  const labelsByUid = new Map(
    members.map(({ device: { metadata } }) => [metadata.uid, metadata.labels]),
  );
  const map = cablingOf(members);
  const working = remaining.filter(({ upgrade }) => !upgrade || !isWatched(upgrade));
  const switches = working.map(({ target, upgrade, earlier = [] }): ForecastSwitch => {
    const labels = { ...labelsByUid.get(target.deviceUID), ...target.topology };
    const behind = map.islandOf(target.deviceUID)?.behind(target.deviceUID) ?? [];
    return {
      ...target,
      site: siteOf(target),
      laterSteps: (target.via?.length ?? 0) - earlier.length,
      scopes: scopesOf(labels, policy),
      budgets: budgetsBeside(failures, labels, { limits, policy, plan, members }),
      freezes: freezesOver(freezes, { namespace: rollout.metadata.namespace, labels }, ...behind),
      freshnessSeconds: limits.freshnessSeconds,
      staged: upgrade !== undefined && nextSlot(upgrade) === 'unavailability',
      holding: holdingOf(upgrade, now.getTime()),
    };
  });
  // A switch that is down for this campaign will be back.
  const rebooting = new Set(
    switches
      .filter(({ holding }) => holding?.slot === 'unavailability')
      .map(({ deviceUID }) => deviceUID),
  );
  const periods = [plan.maintenanceWindow, activationApproval];
  const times = (key: 'notBefore' | 'notAfter'): number[] =>
    periods.flatMap((period) => (period?.[key] ? Date.parse(period[key]) : []));
  return forecast({
    from: Math.max(now.getTime(), ...times('notBefore'), wait ? Date.parse(wait.until) : 0),
    notAfter: Math.min(...times('notAfter')),
    switches,
    outages: outagesAt(
      members.filter(
        ({ device, fault }) => !rebooting.has(device.metadata.uid) && fault?.reason !== 'CutOff',
      ),
      policy,
      now,
    ),
    cabling: forecastCabling({ rollout, policy, members, map, remaining }, rebooting, now),
    windows: plan.windows,
    transferSeconds: measured?.transferSeconds ?? estimatedTransferSeconds(plan),
    rebootSeconds: measured?.rebootSeconds ?? plan.estimates.rebootSeconds,
    longestRebootSeconds: longestRebootOf(rollout),
    soakSecondsOf: (wave) =>
      wave === 0 ? plan.health.canarySoakSeconds : plan.health.waveSoakSeconds,
    waitSecondsOf: (wave) => (wave < openWave ? 0 : (ringOf(plan, wave)?.waitSeconds ?? 0)),
    begunSites,
    effort,
  });
}
