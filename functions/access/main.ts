import { converge } from '../../shared/runtime/converge.ts';
import { serve } from '../../shared/runtime/serve.ts';
import { decideBinding, workerBindings } from './decide.ts';

await serve('access', (context) => ({
  keysFor: () => [...context.settings.deviceNamespaces],
  reconcile: (namespace) =>
    converge(context, async (view) => {
      const writes = workerBindings(context.settings, namespace).map(async (binding) =>
        decideBinding(binding, await view.get(binding.resource, binding.key)),
      );
      return (await Promise.all(writes)).flat();
    }),
}));
