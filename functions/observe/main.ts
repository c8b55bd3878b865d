import { serve } from '../../shared/runtime/serve.ts';
import { Observer } from './observer.ts';

void serve('observe', (context) => {
  const observer = new Observer(context);
  // Listening does not wait for the first list: until `access` has bound the account, there is none.
  observer.start().catch((error: unknown) => context.log.error({ err: error }, 'observer stopped'));
  return {
    keysFor: ({ extensions: { device } }) => (device ? [device] : []),
    reconcile: (name) => observer.request(name),
  };
});
