import { nodes, pods } from '../../shared/kube/kinds.ts';
import { LABEL, TAINT } from '../../shared/resources/names.ts';
import { eventually } from '../support/eventually.ts';
import { EAST, node, owned, podSpec, send, type Fence } from './fence.ts';

export function describeScheduling(fence: Fence) {
  const ZONES = { 'leaf-a': 'a', 'leaf-b': 'b', guarded: 'c' };
  const pool = { 'example.com/pool': 'leaves' };
  // However slow the machine, only our guard may keep a Pod off a Node.
  const tolerations = ['not-ready', 'unreachable'].map((key) => ({
    key: `node.kubernetes.io/${key}`,
    operator: 'Exists',
  }));
  const start = async (name: string, spec: object, group = name) => {
    const metadata = { namespace: 'default', name, labels: { group } };
    await eventually(() =>
      fence.do(
        'editor',
        send.create(pods, {
          metadata,
          spec: podSpec({ tolerations, nodeSelector: pool, ...spec }),
        }),
      ),
    );
    return async () => (await fence.cluster.client.get(pods, metadata))!;
  };
  const nodeOf = async (...pod: Parameters<typeof start>) => {
    const read = await start(...pod);
    return eventually(async () => {
      const nodeName = (await read()).spec?.nodeName;
      expect(nodeName).toBeDefined();
      return nodeName;
    });
  };
  const inZone = (zone: string) => ({
    affinity: {
      nodeAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: {
          nodeSelectorTerms: [
            { matchExpressions: [{ key: LABEL.zone, operator: 'In', values: [zone] }] },
          ],
        },
      },
    },
  });
  const heartbeat = (name: string) =>
    send.status(
      nodes,
      { name },
      {
        capacity: { pods: '16' },
        allocatable: { pods: '16' },
        conditions: [
          { type: 'Ready', status: 'True', lastHeartbeatTime: new Date().toISOString() },
        ],
      },
    );

  beforeAll(async () => {
    for (const [name, zone] of Object.entries(ZONES)) {
      await fence.do(
        'projection',
        node(
          name,
          { ...owned(EAST), ...pool, [LABEL.zone]: zone },
          name === 'guarded' ? [TAINT.guard] : [],
        ),
      );
      await fence.do('network', heartbeat(name));
    }
  });

  it('lets the Node lifecycle controller lift its own taint', () =>
    eventually(async () => {
      await fence.do('network', heartbeat('guarded'));
      const guarded = await fence.cluster.client.get(nodes, { name: 'guarded' });
      expect(guarded?.spec?.taints).toEqual([TAINT.guard]);
    }));

  it('binds Pods by affinity', async () => {
    expect(await nodeOf('near', inZone('b'))).toBe('leaf-b');
  });

  it('spreads Pods over the zones that are not guarded', async () => {
    const topologySpreadConstraints = [
      {
        maxSkew: 1,
        topologyKey: LABEL.zone,
        whenUnsatisfiable: 'DoNotSchedule',
        nodeTaintsPolicy: 'Honor',
        labelSelector: { matchLabels: { group: 'spread' } },
      },
    ];
    const placed = [];
    for (const index of [1, 2, 3, 4])
      placed.push(await nodeOf(`spread-${index}`, { topologySpreadConstraints }, 'spread'));
    expect(placed.sort()).toEqual(['leaf-a', 'leaf-a', 'leaf-b', 'leaf-b']);
  });

  it('keeps Pods off a guarded Node, unless they name it', async () => {
    const read = await start('excluded', inZone('c'));
    await eventually(async () =>
      expect((await read()).status?.conditions?.[0]?.message).toContain('untolerated taint'),
    );
    expect((await read()).spec?.nodeName).toBeUndefined();
    expect(await nodeOf('direct', { nodeName: 'guarded' })).toBe('guarded');
  });
}
