import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type ApiRequest, KubeClient } from '../shared/kube/client.ts';
import { type Connection, inClusterConnection } from '../shared/kube/connection.ts';
import { ApiError } from '../shared/kube/errors.ts';
import * as kinds from '../shared/kube/kinds.ts';
import { LiveList, type LiveListTuning } from '../shared/kube/live-list.ts';
import { Mirror } from '../shared/kube/mirror.ts';
import { watchObjects, type WatchTuning } from '../shared/kube/watch.ts';
import { ListCache } from '../shared/runtime/list-cache.ts';
import { useCleanup } from './support/cleanup.ts';
import { serviceAccountToken, useControlPlane } from './support/control-plane.ts';
import { eventually } from './support/eventually.ts';
import { grantedAccount } from './support/granted-account.ts';
import { startTcpProxy } from './support/tcp-proxy.ts';

const { configMaps } = kinds;
const cluster = useControlPlane({ controllers: false });
const cleanup = useCleanup();

/** Counts what reaches the real server, and can stand in for a gateway that answers 410. */
class CountingClient extends KubeClient {
  lists = 0;
  watches = 0;
  openWatches = 0;
  mostOpenWatches = 0;
  nextWatchIsGone = false;

  override async open(request: ApiRequest) {
    const response = await super.open(request);
    // Only now, so that it also catches a watch that was connecting when the flag was set.
    if (request.query?.watch && this.nextWatchIsGone) {
      this.nextWatchIsGone = false;
      response.on('error', () => undefined).destroy();
      throw new ApiError(410, 'Expired', 'too old resource version');
    }
    if (request.query?.watch) {
      this.watches++;
      this.mostOpenWatches = Math.max(this.mostOpenWatches, ++this.openWatches);
      response.socket.once('close', () => this.openWatches--);
    } else if (!request.query?.continue) this.lists++;
    return response;
  }
}

let count = 0;
async function setUp() {
  const namespace = `watch-${++count}`;
  const connection = await grantedAccount(cluster, namespace, [
    { apiGroups: [''], resources: ['configmaps'], verbs: ['list', 'watch'] },
  ]);
  const proxy = await startTcpProxy(cluster.plane.server);
  cleanup.defer(() => proxy.close());
  const { client: admin } = cluster;

  async function watch(tuning: Partial<WatchTuning> = {}, via?: Connection) {
    const client = new CountingClient(via ?? { ...connection, server: proxy.url });
    const seen = { changes: [] as string[], errors: [] as unknown[], restarts: 0, client };
    cleanup.run((signal) =>
      watchObjects(client, configMaps, {
        maxBackoffMs: 200,
        ...tuning,
        selection: { namespace },
        signal,
        onChange: ({ metadata }) => void seen.changes.push(`change ${metadata.name}`),
        onDelete: ({ metadata }) => void seen.changes.push(`delete ${metadata.name}`),
        onRestart: () => seen.restarts++,
        onError: (error) => void seen.errors.push(error),
      }),
    );
    await eventually(() => expect(client.openWatches).toBe(1));
    return seen;
  }
  return {
    namespace,
    connection,
    proxy,
    watch,
    create: (name: string) => admin.create(configMaps, { metadata: { namespace, name } }),
    edit: (name: string) =>
      admin.patch(configMaps, { namespace, name }, { data: { edited: 'é' } }, { type: 'merge' }),
    remove: async (name: string) =>
      admin.delete(configMaps, (await admin.get(configMaps, { namespace, name }))!),
  };
}

test('existing objects come first, across pages, and then each change in order', async () => {
  const { watch, create, edit, remove } = await setUp();
  for (const name of ['a', 'b', 'c']) await create(name);
  const seen = await watch({ pageSize: 2 });
  await edit('b');
  await remove('a');
  await eventually(() =>
    expect(seen.changes).toEqual(['change a', 'change b', 'change c', 'change b', 'delete a']),
  );
});

test('a silent connection is replaced, and the watch catches up without a list', async () => {
  const { watch, create, proxy } = await setUp();
  const seen = await watch({ timeoutSec: 1, graceMs: 1000 });
  proxy.stall();
  await create('a');
  await eventually(() => expect(seen.changes).toEqual(['change a']), { timeoutMs: 20_000 });
  expect(String(seen.errors[0])).toContain('went silent');
  expect(seen.client.lists).toBe(1);
});

test('a quiet watch outlives server timeouts with no error, list or growing backoff', async () => {
  const { watch, create } = await setUp();
  // Were the backoff to grow, the eighth pause alone would pass this test's deadline.
  const seen = await watch({ timeoutSec: 1, minBackoffMs: 400, maxBackoffMs: 600_000 });
  await eventually(() => expect(seen.restarts).toBeGreaterThanOrEqual(8), { timeoutMs: 40_000 });
  await create('a');
  await eventually(() => expect(seen.changes).toEqual(['change a']));
  expect(seen.errors).toEqual([]);
  expect(seen.client.lists).toBe(1);
});

test.each(['inside the stream, after an API server restart', 'as the HTTP status'])(
  'a 410 %s causes one list, which reveals what was missed',
  async (form) => {
    const { watch, create, edit, remove, proxy } = await setUp();
    for (const name of ['deleted', 'edited', 'replaced', 'same']) await create(name);
    const seen = await watch();
    seen.changes.length = 0;
    proxy.refuse(true);
    proxy.cut();
    await remove('deleted');
    await edit('edited');
    await remove('replaced');
    await create('replaced');
    // A server that has just started knows no history.
    if (form.includes('restart')) await cluster.plane.restartApiServer();
    else seen.client.nextWatchIsGone = true;
    proxy.refuse(false);

    await eventually(() => expect(seen.changes).toHaveLength(4));
    await create('later');
    await eventually(() => expect(seen.changes).toContain('change later'));
    expect(seen.changes).toEqual([
      'change edited',
      'delete replaced',
      'change replaced',
      'delete deleted',
      'change later',
    ]);
    expect(seen.client).toMatchObject({ lists: 2, openWatches: 1, mostOpenWatches: 1 });
  },
);

test('a watch goes on after its token is rotated and the old one revoked', async () => {
  const { watch, create, namespace, connection } = await setUp();
  const directory = await mkdtemp(join(tmpdir(), 'switchyard-token-'));
  cleanup.defer(() => rm(directory, { recursive: true }));
  const issueToken = async () =>
    writeFile(join(directory, 'token'), await serviceAccountToken(cluster.plane, namespace, 'app'));
  await writeFile(join(directory, 'ca.crt'), cluster.plane.caCertificate);
  await issueToken();
  const inPod = inClusterConnection({
    KUBERNETES_SERVICE_HOST: '127.0.0.1',
    KUBERNETES_SERVICE_PORT: new URL(connection.server).port,
    SERVICE_ACCOUNT_DIR: directory,
  });
  const seen = await watch({ timeoutSec: 1 }, inPod);
  const oldCredentials = await inPod.headers(false);

  const metadata = { namespace, name: 'app' };
  const { client: admin } = cluster;
  await admin.delete(kinds.serviceAccounts, (await admin.get(kinds.serviceAccounts, metadata))!);
  await admin.create(kinds.serviceAccounts, { metadata });
  await issueToken();
  await eventually(async () => expect(await inPod.headers(false)).not.toEqual(oldCredentials), {
    timeoutMs: 40_000,
  });
  await create('a');
  await eventually(() => expect(seen.changes).toEqual(['change a']));
  expect(seen.client.lists).toBe(1);
});

test('more watches than the pool has sockets leave room for ordinary calls', async () => {
  const { namespace, connection, create } = await setUp();
  const client = new CountingClient(connection);
  const options = {
    selection: { namespace },
    onChange: () => undefined,
    onDelete: () => undefined,
  };
  for (let index = 0; index < 70; index++) {
    cleanup.run((signal) => watchObjects(client, configMaps, { ...options, signal }));
  }
  await eventually(() => expect(client.openWatches).toBe(70), { timeoutMs: 30_000 });
  await create('a');
  expect((await client.list(configMaps, { namespace })).items).toHaveLength(1);
});

test('a mirror holds whole objects, and survives a callback that throws', async () => {
  const { namespace, connection, create, edit, remove } = await setUp();
  await create('a');
  await edit('a');
  const seen: unknown[] = [];
  const mirror = new Mirror(new KubeClient(connection), configMaps, {
    selection: { namespace },
    onChange({ metadata, data }, previous) {
      if (metadata.name === 'b' && !previous) throw new Error('a bug');
      seen.push([metadata.name, previous?.metadata.name, data]);
    },
    onDelete: ({ data }) => void seen.push(['deleted', data]),
    onError: (error) => void seen.push(String(error)),
  });
  await mirror.start(cleanup.signal);
  expect(mirror.get({ namespace, name: 'a' })?.data).toEqual({ edited: 'é' });
  expect(mirror.get({ namespace, name: 'a' })?.metadata).not.toHaveProperty('managedFields');

  await create('b');
  await edit('b');
  await remove('a');
  await eventually(() =>
    expect(seen).toEqual([
      ['a', undefined, { edited: 'é' }],
      'Error: a bug',
      ['b', 'b', { edited: 'é' }],
      ['deleted', { edited: 'é' }],
    ]),
  );
  expect(mirror.values().map(({ metadata }) => metadata.name)).toEqual(['b']);
});

describe('a live list', () => {
  async function setUpList(tuning: Partial<LiveListTuning> = {}) {
    const bench = await setUp();
    const client = new CountingClient({ ...bench.connection, server: bench.proxy.url });
    const list = new LiveList(client, configMaps, { namespace: bench.namespace }, tuning);
    cleanup.defer(() => list.discard());
    const names = async () =>
      [...(await list.read()).values()].map(({ metadata }) => metadata.name);
    await bench.create('a');
    expect(await names()).toEqual(['a']);
    await eventually(() => expect(client.openWatches).toBe(1));
    return { ...bench, client, list, names };
  }

  it('follows changes with no further list, from one watch to the next', async () => {
    const { create, remove, client, list, names } = await setUpList({
      watchSec: 1,
      catchUpMs: 60_000,
      trustMs: 60_000,
    });
    await remove('a');
    await eventually(() => expect(client.watches).toBeGreaterThan(1));
    list.expect(BigInt((await create('b')).metadata.resourceVersion));
    expect([await names(), client.lists]).toEqual([['b'], 1]);
  });

  it('lists again when its watch does not bring an expected version', async () => {
    const { create, proxy, list, names } = await setUpList({ catchUpMs: 50, trustMs: 60_000 });
    proxy.stall();
    list.expect(BigInt((await create('b')).metadata.resourceVersion));
    expect(await names()).toEqual(['a', 'b']);
  });

  it('lists again when its watch has been silent, though nobody expects anything', async () => {
    const { create, proxy, names } = await setUpList({ watchSec: 600, trustMs: 1000 });
    proxy.stall();
    await create('b');
    await eventually(async () => expect(await names()).toEqual(['a', 'b']), { timeoutMs: 20_000 });
  });

  it('lists again at its greatest age, however sound its watches seem', async () => {
    const { client, names } = await setUpList({ maxAgeMs: 1, trustMs: 60_000 });
    await eventually(async () => expect([await names(), client.lists > 1]).toEqual([['a'], true]), {
      timeoutMs: 5000,
    });
  });

  it('stops watching when it is no longer read', async () => {
    const { client } = await setUpList({ watchSec: 1, lingerMs: 1 });
    await eventually(() => expect(client.openWatches).toBe(0));
    expect(client.watches).toBe(1);
  });

  it("is listed again after another's write to its anchor, and not after its own", async () => {
    const { create, edit, namespace, connection } = await setUp();
    const client = new CountingClient(connection);
    const cache = new ListCache(client, [[configMaps, {}]]);
    cleanup.defer(() => cache.discard());
    const listsAfter = async (anchor: kinds.ConfigMap) => {
      cache.anchorTo(anchor);
      await cache.read(configMaps, { namespace });
      return client.lists;
    };
    expect(await listsAfter(await create('ledger'))).toBe(1);
    const own = await edit('ledger');
    cache.update(configMaps, own);
    expect(await listsAfter(own)).toBe(1);
    const others = await cluster.client.update(configMaps, { ...own, data: {} });
    expect(await listsAfter(others)).toBe(2);
  });
});
