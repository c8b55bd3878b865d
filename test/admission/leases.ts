import { leases } from '../../shared/kube/kinds.ts';
import {
  ANNOTATION,
  LABEL,
  LEASE_FAMILY,
  NODE_LEASE_NAMESPACE,
} from '../../shared/resources/names.ts';
import { east, EAST, HOST, labels, owned, send, SYSTEM, WEST, type Fence } from './fence.ts';

export function describeLeases(fence: Fence) {
  const heartbeat = { namespace: NODE_LEASE_NAMESPACE, name: 'switch' };
  const unmarked = { namespace: NODE_LEASE_NAMESPACE, name: HOST };
  const lease = (key: typeof heartbeat, family: string, holderIdentity?: string) =>
    send.create(leases, {
      metadata: { ...key, labels: { ...owned(EAST), [LABEL.leaseFamily]: family } },
      spec: { holderIdentity },
    });
  const UPGRADE = 'iosxesoftwareupgrade/spring/1';
  const renewal = { spec: { renewTime: '2030-01-01T00:00:00.000000Z' } };
  const renew = (key: typeof heartbeat) => send.patch(leases, key, renewal);
  const hold = (key: typeof heartbeat, holderIdentity: string | null) =>
    send.patch(leases, key, { spec: { holderIdentity } });

  beforeAll(async () => {
    await fence.do(
      'projection',
      lease(heartbeat, LEASE_FAMILY.heartbeat, 'switch'),
      lease(east('free'), LEASE_FAMILY.mutation),
      lease(east('held'), LEASE_FAMILY.mutation, UPGRADE),
      lease(east('lent'), LEASE_FAMILY.mutation, 'another-tool'),
      lease(east('identity'), LEASE_FAMILY.identity),
    );
    await fence.do('kubelet', send.create(leases, { metadata: unmarked }));
  });

  const notItsOwn = /A worker only updates the heartbeat and mutation Leases/;
  fence.refuses(
    "a worker on another namespace's Lease",
    notItsOwn,
    ['westNetwork', renew(heartbeat)],
    'network',
    'app',
  );
  fence.refuses(
    "a worker on a kubelet's Lease",
    notItsOwn,
    ['network', renew(unmarked)],
    'kubelet',
  );
  for (const [what, request] of Object.entries({
    'creates a Lease': lease(east('made'), LEASE_FAMILY.mutation),
    'deletes a Lease': send.delete(leases, heartbeat),
    'relabels a Lease': send.patch(
      leases,
      heartbeat,
      labels({ [LABEL.leaseFamily]: LEASE_FAMILY.mutation }),
    ),
    'renews an identity': renew(east('identity')),
  }))
    fence.refuses(`a worker that ${what}`, notItsOwn, ['network', request], 'projection');
  fence.refuses(
    'a heartbeat that changes the holder',
    /A heartbeat changes only/,
    ['network', hold(heartbeat, UPGRADE)],
    [
      'network',
      send.patch(leases, heartbeat, {
        ...renewal,
        metadata: {
          annotations: { [ANNOTATION.lastProbe]: 'now', [ANNOTATION.lastRead]: 'before' },
          managedFields: [{}],
        },
      }),
    ],
  );
  for (const [what, message, metadata] of [
    ['adds an annotation', /A heartbeat changes only/, { annotations: { note: 'mine' } }],
    ['adds a finalizer', notItsOwn, { finalizers: ['example.com/keep'] }],
  ] as const)
    fence.refuses(
      `a heartbeat that ${what}`,
      message,
      ['network', send.patch(leases, heartbeat, { ...renewal, metadata })],
      'projection',
    );

  const mutation = /takes a free mutation Lease/;
  fence.refuses(
    "a hold by the app worker in an upgrade's name",
    /only in its own name/,
    ['app', hold(east('free'), UPGRADE)],
    'network',
    ['app', hold(east('free'), 'apps/worker/uid/save')],
  );
  fence.refuses(
    "the app worker freeing an upgrade's hold",
    /only in its own name/,
    ['app', hold(east('held'), null)],
    'network',
  );
  fence.refuses(
    'taking over a held mutation Lease',
    mutation,
    ['network', hold(east('held'), `${UPGRADE}0`)],
    ['network', hold(east('held'), null)],
    ['network', renew(east('held'))],
  );
  fence.refuses(
    "freeing another tool's hold",
    mutation,
    ['network', hold(east('lent'), null)],
    'admin',
  );
  fence.refuses(
    'a hold without the verb',
    /needs the verb manage-lease/,
    ['editor', hold(east('free'), 'me')],
    'admin',
  );
  fence.refuses(
    'deleting a Lease by hand',
    /Only projection creates or deletes/,
    ['admin', send.delete(leases, east('held'))],
    'collector',
    'namespaces',
  );
  fence.refuses(
    'creating a Lease by hand',
    /Only projection creates or deletes/,
    ['admin', lease(east('made'), LEASE_FAMILY.mutation)],
    'projection',
  );
  fence.refuses(
    'giving a Lease away',
    /whose Lease this is/,
    ['admin', send.patch(leases, heartbeat, labels(owned(WEST)))],
    'projection',
  );
  fence.refuses(
    "a function on another's Lease",
    /not this account's/,
    [['projection', 'bridge', 'ledger'], renew(unmarked)],
    ['bridge', send.create(leases, { metadata: { namespace: SYSTEM, name: 'yard-bridge' } })],
  );
}
