import { digestOf } from '../hashing/digest.ts';
import type { Receipt } from '../resources/rollout-requests.ts';
import type { Upgrade } from '../resources/upgrade.ts';
import { isFinished } from './progress.ts';

/** Staged under PrepareOnly, and not rebooted. */
export function isPrepared(upgrade: Upgrade): boolean {
  const { stagedVersion, activation } = upgrade.status ?? {};
  return (
    upgrade.spec.strategy === 'PrepareOnly' &&
    stagedVersion !== undefined &&
    !activation &&
    !isFinished(upgrade)
  );
}

/** Names what was staged where, so that an approval of the reboots covers that and nothing else. */
export function receiptOf({ metadata, spec, status }: Upgrade): Receipt {
  const ids = { deviceUID: spec.campaign?.target.deviceUID ?? '', upgradeUID: metadata.uid };
  return {
    ...ids,
    receiptHash: digestOf([
      ids,
      spec.campaign?.planHash,
      spec.imageSource.sha256,
      status?.stagedVersion,
    ]),
  };
}

export function covers(
  request: { receipts: readonly Receipt[] } | undefined,
  upgrade: Upgrade,
): boolean {
  const receipt = request?.receipts.find(({ upgradeUID }) => upgradeUID === upgrade.metadata.uid);
  return receipt?.receiptHash === receiptOf(upgrade).receiptHash;
}
