import { isApproved, isCancelled } from '../../shared/campaigns/gates.ts';
import {
  admissionOf,
  hasOpenGrant,
  isFinished,
  isSettled,
  isUnresolved,
} from '../../shared/campaigns/progress.ts';
import { listSome, type Cause } from '../../shared/conditions/conditions.ts';
import type { Rollout, RolloutPhase, TargetStatus } from '../../shared/resources/rollout.ts';
import type { PlannedTarget } from '../../shared/resources/upgrade-fields.ts';
import type { Upgrade } from '../../shared/resources/upgrade.ts';

export interface Waves {
  readonly openWave: number;
  readonly canarySettledAtRevision?: number;
  readonly awaitsResume: boolean;
}

/** The rest wait for every canary, and then, if the plan says so, for a resume that comes after that. */
export function wavesOf(
  { spec, status = {} }: Rollout,
  planned: readonly PlannedTarget[],
  targets: readonly TargetStatus[],
): Waves {
  const { canarySettledAtRevision, openWave = 0 } = status;
  const passed = planned.every(
    ({ wave }, index) => wave > 0 || targets[index]?.phase === 'Succeeded',
  );
  if (openWave > 0 || !passed) return { openWave, canarySettledAtRevision, awaitsResume: false };

  const settledAt = canarySettledAtRevision ?? spec.control.revision;
  const resumed = spec.control.revision > settledAt && !spec.control.pause;
  const awaitsResume =
    spec.plan.pauseAfterCanary && !resumed && planned.some(({ wave }) => wave > 0);
  return { openWave: awaitsResume ? 0 : 1, canarySettledAtRevision: settledAt, awaitsResume };
}

export interface Course extends Cause {
  readonly phase: RolloutPhase;
}

/** The phase of a campaign whose plan is frozen. */
export function courseOf(
  rollout: Rollout,
  upgrades: readonly Upgrade[],
  targets: readonly TargetStatus[],
  waves: Waves,
): Course {
  const done = targets.filter(({ phase }) => phase === 'Succeeded').length;
  const progress = `${done} of ${targets.length} switches run ${rollout.spec.plan.targetVersion}.`;
  const course = (phase: RolloutPhase, message: string, reason: string = phase): Course => ({
    phase,
    reason,
    message,
  });

  if (done === targets.length) return course('Succeeded', progress);
  if (isCancelled(rollout)) return cancellation(upgrades, progress);
  if (!isApproved(rollout)) {
    return course(
      'AwaitingApproval',
      `Review status.frozenPlan, then approve ${rollout.status?.frozenPlan?.hash ?? ''}.`,
    );
  }
  const failed = targets.find(({ phase }) => phase === 'Failed');
  if (failed)
    return course(
      'Failed',
      `${failed.deviceName} failed, so nothing new starts. ${failed.message ?? ''}`,
      failed.reason,
    );
  if (waves.awaitsResume)
    return course(
      'Paused',
      `The canaries have passed. Resume to upgrade the rest. ${progress}`,
      'CanaryResumeRequired',
    );

  const working = upgrades.some((upgrade) => hasOpenGrant(upgrade) && !isFinished(upgrade));
  if (rollout.spec.control.pause) {
    return working
      ? course('Executing', `Pausing once claimed work has ended. ${progress}`, 'Pausing')
      : course('Paused', progress);
  }
  const soaking = !working && upgrades.some((upgrade) => admissionOf(upgrade).soakingSince);
  return course(soaking ? 'Soaking' : 'Executing', progress);
}

function cancellation(upgrades: readonly Upgrade[], progress: string): Course {
  const unsettled = upgrades.filter((upgrade) => !isSettled(upgrade));
  if (unsettled.length === 0) return { phase: 'Cancelled', reason: 'Cancelled', message: progress };
  const unresolved = unsettled.filter(isUnresolved);
  const names = listSome(
    (unresolved.length > 0 ? unresolved : unsettled).map(({ spec }) => spec.deviceRef.name),
  );
  return unresolved.length > 0
    ? {
        phase: 'Cancelling',
        reason: 'MutationOutcomeUnresolved',
        message: `Nobody knows what came of the reboot of ${names}. Look at the switch.`,
      }
    : { phase: 'Cancelling', reason: 'Cancelling', message: `Waiting for ${names} to settle.` };
}
