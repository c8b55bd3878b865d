import { configMaps } from '../../shared/kube/kinds.ts';
import { FACTS_FINALIZER, trustBoundaries } from '../../shared/resources/trust-boundary.ts';
import { converge } from '../../shared/runtime/converge.ts';
import { serve } from '../../shared/runtime/serve.ts';
import { requiredVariable } from '../../shared/runtime/settings.ts';
import { create, hasFinalizer, setFinalizer } from '../../shared/runtime/writes.ts';
import { readEvidence } from '../../shared/trust/evidence.ts';
import { boundaryDraft, boundaryKey } from '../../shared/trust/record.ts';
import { isSuperseded, RELEASE_VARIABLE, type Released } from '../../shared/trust/release.ts';
import { decideAudit } from './decide.ts';
import { expectedOf } from './faults.ts';

void serve('audit', (context) => {
  const { client, settings } = context;
  const release = JSON.parse(requiredVariable(process.env, RELEASE_VARIABLE)) as Released[];
  const expected = expectedOf(release);
  return {
    keysFor: ({ extensions: { kind, name = '', namespace = '' } }) => {
      const home = kind === trustBoundaries.kind ? name : namespace;
      // A Role may be a fixed one, and a shared Lease namespace concerns everyone.
      const local = kind !== 'Role' && !settings.leaseNamespace;
      return local && settings.deviceNamespaces.includes(home)
        ? [home]
        : [...settings.deviceNamespaces];
    },
    reconcile: (namespace) =>
      converge(context, async (view) => {
        const boundary = await view.get(trustBoundaries, boundaryKey(settings, namespace));
        if (!boundary) return create(trustBoundaries, boundaryDraft(settings, namespace));
        const evidence = await readEvidence(client, settings, namespace);
        // Read last: the manifests change the policy before the roles that would look edited.
        if (isSuperseded(settings, await client.get(configMaps, settings.policy))) return [];

        const writes = decideAudit(settings, expected, boundary, evidence);
        if (writes.length > 0 || !hasFinalizer(boundary, FACTS_FINALIZER)) return writes;
        return (await view.isPublished(trustBoundaries, boundary))
          ? setFinalizer(trustBoundaries, boundary, FACTS_FINALIZER, false)
          : [];
      }),
  };
});
