import { DRAINS, WAITS } from './campaigns.ts';
import { CONNECTION, ENROLLMENT, INSTALLATION } from './devices.ts';
import type { RemedyGroup } from './remedy.ts';
import { BLOCKS, FAILURES } from './upgrades.ts';

/** Both `switchyard why` and the troubleshooting page are made from these. */
export const REMEDIES: readonly RemedyGroup[] = [
  ENROLLMENT,
  CONNECTION,
  INSTALLATION,
  WAITS,
  BLOCKS,
  DRAINS,
  FAILURES,
];

/** A few reasons mean one thing before the reboot, and another after it. */
export function remedyFor(reason: string, { hasFailed = false } = {}): string | undefined {
  return [...(hasFailed ? [FAILURES] : []), ...REMEDIES]
    .flatMap(({ remedies }) => remedies)
    .find(([reasons]) => reasons.split(' ').includes(reason))?.[1];
}
