import { upgradeFacts } from '../../events/catalog/facts/upgrade.ts';
import { after, ending, failure, type Transition } from '../../events/transitions/upgrade.ts';
import { admissionOf, hasOpenGrant, isFinished } from '../../shared/campaigns/progress.ts';
import type { Hardware } from '../../shared/campaigns/switch-session.ts';
import { Blocked } from '../../shared/conditions/blocked.ts';
import type { Cause } from '../../shared/conditions/conditions.ts';
import type { Verification } from '../../shared/devices/gnoi-os.ts';
import { versionMatches } from '../../shared/devices/versions.ts';
import type { Pod } from '../../shared/kube/kinds.ts';
import type { Activation, Upgrade, UpgradeStatus } from '../../shared/resources/upgrade.ts';
import type { PodIdentity } from '../../shared/runtime/context.ts';

/** How long a Job may take to be scheduled, pulled and started. */
const JOB_START_SECONDS = 120;

/** Switches derive their boot time from their uptime, so it wavers. */
const BOOT_TIME_JITTER_MS = 2000;

export type Step = 'none' | 'request-transfer' | 'watch-transfer' | 'activate' | 'watch-boot';

export interface Clock {
  readonly now: Date;
  readonly pollSeconds: number;
}

export interface Reading {
  readonly hardware: Hardware;
  readonly verification: Verification;
}

/** Once an activation is recorded for a grant, the only step left is to watch. That is what makes it at most once. */
export function nextStep(upgrade: Upgrade): Step {
  if (isFinished(upgrade) || !hasOpenGrant(upgrade)) return 'none';
  const { ticket, slot } = admissionOf(upgrade);
  if (slot === 'transfer')
    return upgrade.status?.transfer?.ticket === ticket ? 'watch-transfer' : 'request-transfer';
  return upgrade.status?.activation?.ticket === ticket ? 'watch-boot' : 'activate';
}

const polling = ({ now, pollSeconds }: Clock): UpgradeStatus['revisit'] => ({
  at: after(now, pollSeconds),
  everySeconds: pollSeconds,
});

function alreadyRunning(
  { spec }: Upgrade,
  { verification: { version } }: Reading,
  now: Date,
): Transition | undefined {
  if (!versionMatches(version, spec.targetVersion)) return undefined;
  return {
    phase: 'Succeeded',
    reason: 'AlreadyOnVersion',
    message: `The switch already runs ${version}, and was not rebooted.`,
    change: ending(now, { runningVersion: version }),
    facts: [upgradeFacts.succeeded.of({ version, rebooted: false })],
  };
}

export function requestTransfer(upgrade: Upgrade, reading: Reading, clock: Clock): Transition {
  const runningVersion = reading.verification.version;
  return (
    alreadyRunning(upgrade, reading, clock.now) ?? {
      phase: 'Resolving',
      message: 'A Job is being started to transfer the image.',
      change: {
        runningVersion,
        transfer: { ticket: admissionOf(upgrade).ticket, requestedAt: clock.now.toISOString() },
        revisit: polling(clock),
      },
      facts: [upgradeFacts.transferRequested.of({ runningVersion })],
    }
  );
}

/** A claimed transfer is given up only once its Pod has ended, so two never run at once. */
export function transferLoss(
  { status }: Upgrade,
  pod: Pod | undefined,
  now: Date,
): Cause | undefined {
  const transfer = status?.transfer;
  if (!transfer) return undefined;
  if (!transfer.pod) {
    if (now.toISOString() < after(new Date(transfer.requestedAt), JOB_START_SECONDS))
      return undefined;
    return {
      reason: 'TransferNotStarted',
      message: `No Job took up the transfer within ${JOB_START_SECONDS} s. Check the JobSink and its Jobs in this namespace.`,
    };
  }
  const running =
    pod?.metadata.uid === transfer.pod.uid &&
    pod.status?.phase !== 'Succeeded' &&
    pod.status?.phase !== 'Failed';
  return running
    ? undefined
    : {
        reason: 'TransferInterrupted',
        message: 'The transfer Job ended with no result. The transfer will start again.',
      };
}

export function claimActivation(
  upgrade: Upgrade,
  reading: Reading,
  pod: PodIdentity,
  clock: Clock,
): Transition {
  const done = alreadyRunning(upgrade, reading, clock.now);
  if (done) return done;
  const { hardware, verification } = reading;
  if (hardware.unsavedConfig) {
    throw new Blocked(
      'UnsavedConfiguration',
      'The running configuration is unsaved, and a reboot would lose it. Save it on the switch, or discard it.',
    );
  }
  if (verification.individualInstall) {
    throw new Blocked(
      'IndividualInstallUnsupported',
      'Each supervisor of this switch needs its own install. Upgrade it by hand.',
    );
  }
  const version = upgrade.status?.stagedVersion ?? '';
  const activation: Activation = {
    ticket: admissionOf(upgrade).ticket,
    pod,
    claimedAt: clock.now.toISOString(),
    version,
    bootTime: hardware.bootTime,
    staleFailMessage: verification.failMessage || undefined,
  };
  return {
    phase: 'Activating',
    message: `Activating ${version}. The switch will reboot.`,
    change: {
      activation,
      previousVersion: verification.version,
      runningVersion: verification.version,
      blocked: undefined,
      revisit: polling(clock),
    },
    facts: [upgradeFacts.activating.of({ version })],
  };
}

/** What a reading after Activate shows. Undefined means that there is nothing new, and the wait goes on. */
export function judgeBoot(
  upgrade: Upgrade,
  activation: Activation,
  seen: Reading | Cause,
  now: Date,
): Transition | undefined {
  const outcome = 'verification' in seen ? bootOutcome(upgrade, activation, seen, now) : undefined;
  if (outcome) return outcome;

  const seconds = upgrade.spec.rebootTimeoutSeconds;
  if (now.toISOString() >= after(new Date(activation.claimedAt), seconds)) {
    const last =
      'verification' in seen
        ? `It reports ${seen.verification.version}, and is not ready on the target.`
        : seen.message;
    const message = `The switch did not return on ${activation.version} within ${seconds} s. ${last} It keeps its slot until a person has looked at it.`;
    return failure({ reason: 'MutationOutcomeUnresolved', message }, now, 'RebootTimeout');
  }
  if ('verification' in seen || upgrade.status?.phase !== 'Activating') return undefined;
  return {
    phase: 'AwaitingReachability',
    message: 'The switch is rebooting.',
    facts: [upgradeFacts.rebooting.of({})],
  };
}

function bootOutcome(
  { spec, status }: Upgrade,
  activation: Activation,
  { hardware, verification }: Reading,
  now: Date,
): Transition | undefined {
  const { version, failMessage, standby } = verification;
  const failed = (reason: string, message: string): Transition =>
    failure({ reason, message: `${message} Look at the switch's log.` }, now, 'Failed', {
      runningVersion: version,
    });

  if (versionMatches(version, spec.targetVersion)) {
    if (failMessage)
      return failed('ActivationFailed', `The switch runs ${version}, but reports: ${failMessage}.`);
    if (standby.state === 'unavailable') return undefined;
    if (
      standby.state === 'present' &&
      (standby.failMessage || !versionMatches(standby.version, spec.targetVersion))
    ) {
      return failed(
        'StandbyMismatch',
        `The standby supervisor runs ${standby.version}. ${standby.failMessage}`.trim(),
      );
    }
    return {
      phase: 'Succeeded',
      message: `The switch runs ${version}.`,
      change: ending(now, { runningVersion: version }),
      facts: [upgradeFacts.succeeded.of({ version, rebooted: true })],
    };
  }
  if (version !== status?.previousVersion)
    return failed('UnexpectedVersion', `The switch came back on ${version}.`);

  // The old version alone proves nothing: IOS-XE keeps answering for minutes after Activate.
  const rebooted =
    Date.parse(hardware.bootTime ?? '') - Date.parse(activation.bootTime ?? '') >
    BOOT_TIME_JITTER_MS;
  const newFailure = failMessage !== '' && failMessage !== activation.staleFailMessage;
  return rebooted || newFailure
    ? failed(
        'BootedOldVersion',
        `The switch fell back to ${version}.${failMessage && ` It reports: ${failMessage}.`}`,
      )
    : undefined;
}
