import { nodes } from '../../shared/kube/kinds.ts';
import { ANNOTATION, FINALIZER, LABEL, TAINT } from '../../shared/resources/names.ts';
import { eventually } from '../support/eventually.ts';
import { annotations, EAST, HOST, labels, node, owned, send, WEST, type Fence } from './fence.ts';

const edit = (name: string, patch: object, subresource?: string) =>
  send.patch(nodes, { name }, patch, subresource);
const addTaint = (value: object) => edit('switch', [{ op: 'add', path: '/spec/taints/-', value }]);

export function describeNodes(fence: Fence) {
  beforeAll(async () => {
    await fence.do(
      'projection',
      node('switch', owned(EAST), [TAINT.guard]),
      node('peer', owned(WEST)),
    );
    await fence.do('admin', node('legacy', { type: 'virtual-kubelet' }));
  });
  const report = (name: string) =>
    edit(
      name,
      {
        ...annotations({ [ANNOTATION.observation]: '{}' }),
        status: { nodeInfo: { machineID: 'FOC1' } },
      },
      'status',
    );

  for (const name of ['peer', 'legacy', HOST]) {
    fence.refuses(
      `a worker's report on the Node ${name}`,
      /only the managed Nodes of its own namespace/,
      [['network', 'app'], report(name)],
      [['network', 'app'], report('switch')],
      ['westNetwork', report('peer')],
    );
  }
  fence.refuses(
    'a worker that claims a Node',
    /only the managed Nodes of its own namespace/,
    ['network', edit('legacy', labels(owned(EAST)), 'status')],
    ['projection', edit('legacy', labels(owned(EAST)))],
  );
  fence.refuses(
    'a Node made by a worker',
    /only the managed Nodes of its own namespace/,
    ['network', node('made', owned(EAST))],
    'projection',
  );
  const overreach = {
    'a label, through status': edit('switch', labels({ [LABEL.zone]: 'b' }), 'status'),
    'an annotation, through status': edit(
      'switch',
      annotations({ [ANNOTATION.deviceUid]: 'x' }),
      'status',
    ),
    'a finalizer, through status': edit(
      'switch',
      { metadata: { finalizers: ['example.com/keep'] } },
      'status',
    ),
    'a cordon': edit('switch', { spec: { unschedulable: true } }),
    'a deletion': send.delete(nodes, { name: 'switch' }),
  };
  for (const [what, request] of Object.entries(overreach))
    fence.refuses(
      `from a worker ${what}`,
      /only a Node's status/,
      ['network', request],
      'projection',
    );

  fence.refuses(
    'deleting a bound Node',
    /bound to a CiscoDevice/,
    [['admin', 'collector'], send.delete(nodes, { name: 'switch' })],
    'projection',
    ['admin', send.delete(nodes, { name: 'legacy' })],
  );
  fence.refuses(
    'a Pod range for a switch',
    /none of the cluster's Pod ranges/,
    [['admin', 'projection'], edit('switch', { spec: { podCIDR: '10.240.9.0/24' } })],
    ['admin', edit('switch', { spec: { providerID: 'example://1' } })],
  );
  it('lets any other Node have a Pod range', () =>
    eventually(async () =>
      expect((await fence.cluster.client.get(nodes, { name: HOST }))!.spec).toHaveProperty(
        'podCIDR',
      ),
    ));
  const finalizers = (...list: string[]) => edit('switch', { metadata: { finalizers: list } });
  fence.refuses(
    'a change to the finalizer that keeps a Node',
    /keeps this Node in place/,
    ['admin', finalizers(FINALIZER.noPodRange)],
    'projection',
    ['admin', finalizers('example.com/keep')],
  );
  const release = {
    metadata: {
      labels: { [LABEL.deviceNamespace]: null },
      annotations: { 'topology.cisco.vk/legacy-handoff': 'u' },
    },
  };
  const marks = {
    'releasing a Node': edit('switch', release),
    'releasing a Node through status': edit('switch', release, 'status'),
    'a new Node with our label': node('made', owned(EAST)),
    'a forged observation': report('switch'),
  };
  for (const [title, request] of Object.entries(marks))
    fence.refuses(title, /switchyard.dev label and annotations/, ['admin', request], 'projection');
  fence.refuses(
    "a Node's topology label",
    /come from its CiscoDevice/,
    ['admin', edit('switch', labels({ [LABEL.zone]: 'b' }))],
    'projection',
    ['editor', edit('switch', { ...labels({ rack: '7' }), spec: { unschedulable: true } })],
  );
  it('lets people remove a topology label that was never projected, and no other', async () => {
    const record = annotations({ [ANNOTATION.owned]: JSON.stringify({ labels: [LABEL.site] }) });
    const both = labels({ [LABEL.site]: 'berlin', [LABEL.region]: 'stale' });
    await fence.do('projection', edit('peer', both), edit('peer', record));
    const removal = (key: string) => fence.try('editor', edit('peer', labels({ [key]: null })));
    expect(await removal(LABEL.site)).toMatch(/come from its CiscoDevice/);
    expect(await removal(LABEL.region)).toBe('editor: allowed');
  });
  fence.refuses(
    'lifting the guard by hand',
    /guard taint/,
    ['admin', edit('switch', [{ op: 'remove', path: '/spec/taints/0' }])],
    'projection',
  );
  const foreign = addTaint({ key: 'example.com/busy', effect: 'NoSchedule' });
  fence.refuses(
    'the maintenance taint from anyone else',
    /Only the ledger sets or lifts/,
    [['admin', 'projection'], addTaint(TAINT.maintenance)],
    'ledger',
  );
  fence.refuses(
    'another taint from the ledger',
    /changes only the maintenance taint/,
    ['ledger', foreign],
    'editor',
  );
  fence.refuses(
    'a Node write by another function',
    /writes no Nodes/,
    ['campaign', foreign],
    'projection',
  );
  fence.refuses(
    "adopting a kubelet's Node",
    /adopts only one labelled/,
    ['projection', edit(HOST, labels(owned(EAST)))],
    ['kubelet', send.status(nodes, { name: HOST }, { nodeInfo: { machineID: 'm' } })],
  );
}
