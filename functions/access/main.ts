import { converge } from '../../shared/runtime/converge.ts';
import { serve } from '../../shared/runtime/serve.ts';
import { BoundaryReader } from '../../shared/trust/boundary.ts';
import { decideAccess } from './decide.ts';
import { readAccessState } from './state.ts';

void serve('access', (context) => {
  const { deviceNamespaces } = context.settings;
  const reader = new BoundaryReader(context.client, context.settings);
  return {
    keysFor: ({ extensions: { devicenamespace } }) =>
      deviceNamespaces.filter((each) => each === (devicenamespace ?? each)),
    // Each step rests on reads made after the step before, so none comes from the view's cache.
    reconcile: (namespace) =>
      converge(context, async () => {
        const state = await readAccessState(context, reader, namespace);
        return state ? decideAccess(state) : [];
      }),
  };
});
