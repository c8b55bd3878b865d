import { z } from 'zod';
import { LABEL } from '../../../shared/resources/names.ts';
import type { ModuleName } from '../../../shared/runtime/modules.ts';
import type { Installation } from '../../charts/config/installation.ts';
import { checkKeys, parseConfig } from '../../charts/config/load.ts';

export const APP_NAMESPACE = 'switchyard-apps';

const KEYS = [LABEL.region, LABEL.zone, LABEL.site];
const WIDE_OPEN = Object.fromEntries(KEYS.map((key) => [key, 100]));

/** Every budget and cap is at its maximum, so that a campaign's own budgets decide. */
const POLICY = {
  requiredTopologyKeys: KEYS,
  projectedTopologyKeys: KEYS,
  globalMaxConcurrentTransfers: 100,
  globalMaxUnavailable: 100,
  domainMaxConcurrentTransfers: WIDE_OPEN,
  domainMaxUnavailable: WIDE_OPEN,
  healthFreshnessSeconds: 3600,
  maxCampaignTargets: 5000,
  workloadDrain: {
    enabled: true,
    allowedNamespaces: [APP_NAMESPACE],
    maxTimeoutSeconds: 7200,
    maxPods: 32,
    maxTerminationGraceSeconds: 600,
  },
};

/** A simulated switch reboots in seconds. */
const ONBOARDING = { heartbeatSeconds: 3, rebootWaitSeconds: 2 };

interface Overrides {
  readonly modules?: { readonly onboarding?: object };
  readonly gnoi?: object;
  readonly workloads?: { readonly bridge?: object };
  readonly topology?: { readonly policy?: object; readonly workerAccounts?: object };
}

/**
 * A configuration as synth would read it. Where it has no policy, or says nothing of access, the
 * lab's own stand in. Images may come from loopback, and switches are read more often.
 */
export function labInstallation(input: unknown, source: string, fleetSize: number): Installation {
  checkKeys(input, source);
  const { gnoi, topology, workloads, ...rest } = input as Overrides;
  const saysAccess = gnoi ?? topology?.workerAccounts;
  const config = {
    probeIntervalSeconds: fleetSize > 100 ? 10 : 3,
    appNamespaces: [APP_NAMESPACE],
    ...rest,
    modules: { ...rest.modules, onboarding: { ...ONBOARDING, ...rest.modules?.onboarding } },
    workloads: { ...workloads, bridge: { replicas: 1, ...workloads?.bridge } },
    gnoi: { pollIntervalSeconds: 1, ...(saysAccess ? gnoi : { enableSoftwareUpgrade: true }) },
    topology: {
      ...(!saysAccess && { workerAccounts: { networkManagement: { accessMode: 'readWrite' } } }),
      ...topology,
      policy: { allowedImageRanges: ['127.0.0.0/8'], ...(topology?.policy ?? POLICY) },
    },
  };
  return parseConfig(config, source);
}

/** A configuration with these modules on as well. A malformed one is left for the parser to refuse. */
export function withModules(input: unknown, names: readonly ModuleName[] = []): unknown {
  const given = z
    .looseObject({ modules: z.record(z.string(), z.looseObject({})).optional() })
    .safeParse(input).data;
  if (!given || names.length === 0) return input;
  const on = names.map((name) => [name, { ...given.modules?.[name], enabled: true }] as const);
  return { ...given, modules: { ...given.modules, ...Object.fromEntries(on) } };
}
