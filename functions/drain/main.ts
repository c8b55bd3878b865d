import { parseKey } from '../../shared/kube/objects.ts';
import { upgrades } from '../../shared/resources/kinds.ts';
import { converge } from '../../shared/runtime/converge.ts';
import { serve } from '../../shared/runtime/serve.ts';
import { View } from '../../shared/runtime/view.ts';
import type { Write } from '../../shared/runtime/writes.ts';
import { decideDrain } from './decide.ts';
import { evict } from './evict.ts';
import { readDrainState } from './read.ts';

void serve('drain', (context) => {
  const { client, settings } = context;

  /** Each step reads anew, since an eviction sets other controllers to work. */
  async function step(key: string): Promise<Write[]> {
    const view = new View(client);
    const upgrade = await view.get(upgrades, parseKey(key));
    const state = upgrade && (await readDrainState(view, settings, upgrade));
    if (!state) return [];
    const { writes, eviction } = decideDrain(state, new Date());
    const evicted = eviction && (await evict(client, eviction.pod, eviction.graceSeconds));
    return evicted ? step(key) : writes;
  }

  return {
    keysFor({ subject, extensions: { kind, drainsession } }) {
      const key = (kind === upgrades.kind ? subject : drainsession) ?? '';
      return settings.deviceNamespaces.includes(parseKey(key).namespace ?? '') ? [key] : [];
    },
    reconcile: (key) => converge(context, () => step(key)),
  };
});
