import { upgradeFacts } from '../../events/catalog/facts/upgrade.ts';
import type { Transition } from '../../events/transitions/upgrade.ts';
import { admissionOf, hasOpenGrant, isFinished } from '../../shared/campaigns/progress.ts';
import type { InstallResult } from '../../shared/devices/gnoi-os.ts';
import type { Upgrade, UpgradeStatus } from '../../shared/resources/upgrade.ts';
import type { PodIdentity } from '../../shared/runtime/context.ts';

type Transfer = NonNullable<UpgradeStatus['transfer']>;

/** The transfer of the present grant. The event that started the Job proves nothing; this does. */
export function grantedTransfer(upgrade: Upgrade | undefined): Transfer | undefined {
  if (!upgrade || isFinished(upgrade) || !hasOpenGrant(upgrade)) return undefined;
  const transfer = upgrade.status?.transfer;
  return transfer?.ticket === admissionOf(upgrade).ticket ? transfer : undefined;
}

export function claim(transfer: Transfer, pod: PodIdentity, now: Date): Transition {
  return {
    phase: 'Transferring',
    message: 'The image is being transferred.',
    change: {
      transfer: { ...transfer, pod, startedAt: now.toISOString() },
      transferProgress: { percent: 0 },
    },
    facts: [upgradeFacts.transferStarted.of({})],
  };
}

export function staged(
  transfer: Transfer,
  { version, transferred }: InstallResult,
  now: Date,
): Transition {
  return {
    phase: 'Staging',
    message: transferred
      ? `${version} is on the switch, its digest checked.`
      : `The switch held ${version} already.`,
    change: {
      stagedVersion: version,
      transfer: { ...transfer, finishedAt: now.toISOString() },
      transferProgress: { percent: 100 },
      returnedTicket: transfer.ticket,
      blocked: undefined,
      revisit: undefined,
    },
    facts: [upgradeFacts.staged.of({ version, transferred })],
  };
}
