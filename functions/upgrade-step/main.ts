import { leases } from '../../shared/kube/kinds.ts';
import { parseKey } from '../../shared/kube/objects.ts';
import { upgrades } from '../../shared/resources/kinds.ts';
import { LABEL } from '../../shared/resources/names.ts';
import { converge } from '../../shared/runtime/converge.ts';
import { serve } from '../../shared/runtime/serve.ts';
import { releaseIfAbandoned } from './lease.ts';
import { UpgradeStep } from './steps.ts';

/** Steps mostly wait on switches, and a silent one must not hold up the others. */
const CONCURRENCY = 256;

void serve('upgrade-step', (context) => {
  const { namespace, settings } = context;
  return {
    concurrency: CONCURRENCY,
    keysFor: ({ extensions: { kind, name } }) => (kind && name ? [`${kind}/${name}`] : []),
    reconcile: (key) =>
      converge(context, async (view) => {
        const { namespace: kind, name } = parseKey(key);
        if (kind === leases.kind) {
          const lease = await view.get(leases, {
            namespace: settings.leaseNamespace || namespace,
            name,
          });
          return lease?.metadata.labels?.[LABEL.deviceNamespace] === namespace
            ? releaseIfAbandoned(context, view, lease)
            : [];
        }
        const upgrade = await view.get(upgrades, { namespace, name });
        return upgrade ? new UpgradeStep(context, view, upgrade).take() : [];
      }),
  };
});
