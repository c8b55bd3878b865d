import { nodeNameOf, ownerOf } from '../../shared/fleet/binding.ts';
import { nodes } from '../../shared/kube/kinds.ts';
import { parseKey, type ObjectKey } from '../../shared/kube/objects.ts';
import { devices } from '../../shared/resources/kinds.ts';
import { converge } from '../../shared/runtime/converge.ts';
import { serve } from '../../shared/runtime/serve.ts';
import { update } from '../../shared/runtime/writes.ts';
import { batched } from './batch.ts';
import { concernedBy } from './concerned.ts';
import { decideEnrollment } from './decide.ts';
import { guardOrphan } from './node.ts';
import { readEnrollment, readOwner } from './state.ts';

await serve('projection', (context) => {
  const { client, settings } = context;
  const listDevices = batched(async () => {
    const lists = await Promise.all(
      settings.deviceNamespaces.map((namespace) => client.list(devices, { namespace })),
    );
    return lists.flatMap(({ items }) => items);
  });

  async function reconcileDevice(key: ObjectKey): Promise<void> {
    const named = await client.get(devices, key);
    if (!named) return;
    await converge(context, async (view) => {
      // The Node is read first, so that a slow replica cannot undo a newer guard from an older device.
      await view.get(nodes, { name: nodeNameOf(named) });
      const device = await view.get(devices, key);
      return device
        ? decideEnrollment(await readEnrollment(view, settings, device), new Date())
        : [];
    });
  }

  function reconcileNode(key: ObjectKey): Promise<void> {
    return converge(context, async (view) => {
      const node = await view.get(nodes, key);
      if (!node || !ownerOf(node)) return [];
      const owner = await readOwner(view, settings, node);
      const claimed = owner && (owner.status?.nodeIdentity?.nodeUID ?? node.metadata.uid);
      return claimed === node.metadata.uid ? [] : update(nodes, node, guardOrphan(node));
    });
  }

  return {
    keysFor: (event) => concernedBy(event, settings, listDevices),
    reconcile: (key) =>
      key.includes('/') ? reconcileDevice(parseKey(key)) : reconcileNode({ name: key }),
  };
});
