import {
  NETWORK_CHECKS,
  type CheckResults,
  type NetworkCheck,
} from '../../shared/resources/checks.ts';
import type { CheckView } from './view.ts';

export const CHECK_NAMES: Readonly<Record<NetworkCheck, string>> = {
  interfaces: 'Interfaces up',
  bgpSessions: 'BGP sessions',
  lldpNeighbors: 'LLDP neighbours',
};

/** The network checks that were taken, or that the switch could not answer. */
export function checksOf({ before, after, unavailable }: CheckResults = {}): CheckView[] {
  return NETWORK_CHECKS.flatMap((check) => {
    const isUnavailable = unavailable?.includes(check) ?? false;
    if (!before?.[check] && !isUnavailable) return [];
    return {
      check,
      label: CHECK_NAMES[check],
      isUnavailable,
      before: before?.[check]?.count,
      after: after?.[check]?.count,
      missingCount: after?.[check]?.missingCount,
      missing: after?.[check]?.missing ?? [],
    };
  });
}
