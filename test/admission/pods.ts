import { pods } from '../../shared/kube/kinds.ts';
import { LABEL } from '../../shared/resources/names.ts';
import { eventually } from '../support/eventually.ts';
import {
  east,
  EAST,
  HOST,
  labels,
  NETWORK,
  node,
  owned,
  podOn,
  podSpec,
  send,
  WEST,
  type Fence,
} from './fence.ts';

/** Comes first, so that no Pod here is evicted, whatever its other tolerations. */
const ANY_TAINT = { operator: 'Exists' };

export function describePods(fence: Fence) {
  const key = (name: string) => ({ namespace: 'default', name });
  const mark = (name: string, namespace: string, subresource?: string) =>
    send.patch(pods, key(name), labels({ [LABEL.hostedBy]: namespace }), subresource);
  const report = (name: string) =>
    send.status(pods, key(name), { message: 'Running on the switch' });
  const finish = (name: string) => ({
    ...send.delete(pods, key(name)),
    body: { gracePeriodSeconds: 0, dryRun: ['All'] },
  });

  beforeAll(async () => {
    await fence.do('projection', node('east-apps', owned(EAST)), node('west-apps', owned(WEST)));
    const placed = { live: 'east-apps', ending: 'east-apps', peer: 'west-apps', plain: HOST };
    for (const [name, nodeName] of Object.entries(placed))
      await eventually(() =>
        fence.do(
          'editor',
          send.create(pods, {
            metadata: { ...key(name), finalizers: ['example.com/keep'] },
            spec: podOn(nodeName),
          }),
        ),
      );
    await fence.do(
      'editor',
      send.create(pods, { metadata: key('unbound'), spec: podSpec({ schedulerName: 'none' }) }),
    );
    await fence.do('projection', mark('live', EAST), mark('ending', EAST), mark('peer', WEST));
    await fence.do('editor', ...['ending', 'peer'].map((name) => send.delete(pods, key(name))));
  });

  const notItsOwn = /Only the app hosting worker writes Pods/;
  fence.refuses(
    "status on another namespace's Pod",
    notItsOwn,
    ['app', report('peer')],
    'westApp',
    ['app', report('live')],
  );
  fence.refuses('status on an unmarked Pod', notItsOwn, ['app', report('plain')], 'kubelet');
  fence.refuses(
    'Pod status from the network worker',
    notItsOwn,
    ['network', report('live')],
    'app',
  );
  fence.refuses(
    'a Pod made by a worker',
    notItsOwn,
    ['app', send.create(pods, { metadata: key('made'), spec: podSpec() })],
    'editor',
  );
  fence.refuses(
    'a label through Pod status',
    /only a Pod's status/,
    ['app', send.patch(pods, key('live'), labels({ app: 'other' }), 'status')],
    'editor',
  );
  fence.refuses(
    'deleting a live Pod',
    /only finishes the deletion/,
    ['app', finish('live')],
    ['app', finish('ending')],
  );
  fence.refuses("deleting a peer's terminating Pod", notItsOwn, ['app', finish('peer')], 'westApp');
  fence.refuses(
    'deleting a live Pod in a collection',
    /only finishes the deletion/,
    [
      'app',
      {
        ...send.delete(pods, { namespace: 'default' }),
        query: { dryRun: 'All', fieldSelector: 'metadata.name=live' },
      },
    ],
    'editor',
  );

  const marker = /Only projection sets switchyard.dev\/hosted-by/;
  fence.refuses('marking a Pod by hand', marker, ['admin', mark('plain', EAST)], 'projection');
  fence.refuses(
    'marking a Pod through status',
    marker,
    ['admin', mark('peer', EAST, 'status')],
    ['admin', report('peer')],
  );
  fence.refuses(
    'marking a Pod that is not bound',
    marker,
    ['projection', mark('unbound', EAST)],
    ['projection', mark('live', WEST)],
  );
  const marked = { labels: { [LABEL.hostedBy]: EAST } };
  fence.refuses(
    'a new Pod with the mark',
    marker,
    ['admin', send.create(pods, { metadata: { ...key('made'), ...marked }, spec: podOn(HOST) })],
    ['admin', send.create(pods, { metadata: key('made'), spec: podOn(HOST) })],
  );
  const bind = (metadata: object) =>
    send.create(
      pods,
      { kind: 'Binding', metadata: { ...key('unbound'), ...metadata }, target: { name: HOST } },
      'binding',
    );
  fence.refuses(
    'a binding that carries the mark',
    marker,
    ['admin', bind(marked)],
    ['admin', bind({})],
  );
  fence.refuses(
    'other Pod edits by projection',
    /Projection changes only/,
    ['projection', send.patch(pods, key('live'), labels({ app: 'other' }))],
    'editor',
  );

  const outage = (notReady?: number, unreachable?: number) =>
    Object.entries({ 'not-ready': notReady, unreachable }).map(([name, tolerationSeconds]) => ({
      ...{ key: `node.kubernetes.io/${name}`, operator: 'Exists', effect: 'NoExecute' },
      tolerationSeconds,
    }));
  const tolerate = (name: string, tolerations: object[], more = {}) =>
    send.patch(pods, key(name), { spec: { tolerations: [ANY_TAINT, ...tolerations], ...more } });
  beforeAll(async () => {
    const spec = podOn('east-apps', { tolerations: [ANY_TAINT, ...outage(300, 60)] });
    for (const name of ['timed', 'timed-unmarked'])
      await fence.do('editor', send.create(pods, { metadata: key(name), spec }));
    await fence.do('projection', mark('timed', EAST));
  });
  const lifted = outage(undefined, 60);
  for (const [what, request] of Object.entries({
    "lifting an owner's limit": tolerate('timed', outage()),
    'shortening the default': tolerate('timed', outage(0, 60)),
    'adding one': tolerate('timed', [...lifted, { key: 'other', operator: 'Exists' }]),
    'with another field': tolerate('timed', lifted, { activeDeadlineSeconds: 1 }),
    'on an unmarked Pod': tolerate('timed-unmarked', lifted),
  }))
    fence.refuses(
      `tolerations from projection: ${what}`,
      /Projection changes only/,
      ['projection', request],
      'editor',
      ['projection', tolerate('timed', lifted)],
    );
  fence.refuses(
    'access deleting a Pod that is no worker',
    /only deletes worker Pods/,
    ['access', send.delete(pods, key('plain'))],
    ['access', send.delete(pods, east(NETWORK))],
  );
}
