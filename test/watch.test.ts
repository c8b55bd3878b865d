import { KubeConfig, Watch } from '@kubernetes/client-node';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ApiRequest, KubeClient, resourcePath } from '../shared/kube/client.ts';
import { type Connection, inClusterConnection } from '../shared/kube/connection.ts';
import { ApiError } from '../shared/kube/errors.ts';
import * as kinds from '../shared/kube/kinds.ts';
import { Informer, watchObjects, type WatchTuning } from '../shared/kube/informer.ts';
import { streamEvents } from '../shared/kube/watch-stream.ts';
import { ListCache, type CacheTuning } from '../shared/runtime/list-cache.ts';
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
  endsWatchesEarly = false;

  override async open(request: ApiRequest) {
    const early = this.endsWatchesEarly && request.query?.watch && { timeoutSeconds: '1' };
    const response = await super.open({ ...request, query: { ...request.query, ...early } });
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
    } else if (request.path.endsWith('/configmaps') && !request.query?.continue) this.lists++;
    return response;
  }
}

let count = 0;
async function setUp() {
  const namespace = `watch-${++count}`;
  const connection = await grantedAccount(cluster, namespace, [
    { apiGroups: [''], resources: ['configmaps'], verbs: ['list', 'watch', 'get'] },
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

test('an informer goes on from a list that it is given, and makes none of its own', async () => {
  const { namespace, connection, create, remove } = await setUp();
  for (const name of ['a', 'b']) await create(name);
  const client = new CountingClient(connection);
  const informer = new Informer(client, configMaps, { selection: { namespace } });
  informer.resumeFrom(await client.list(configMaps, { namespace }));
  await remove('a');
  await create('c');
  cleanup.run((signal) => informer.run(signal));
  await eventually(() =>
    expect(informer.values().map(({ metadata }) => metadata.name)).toEqual(['b', 'c']),
  );
  expect(client.lists).toBe(1);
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
  };
  for (let index = 0; index < 70; index++) {
    cleanup.run((signal) => watchObjects(client, configMaps, { ...options, signal }));
  }
  await eventually(() => expect(client.openWatches).toBe(70), { timeoutMs: 30_000 });
  await create('a');
  expect((await client.list(configMaps, { namespace })).items).toHaveLength(1);
});

test('an informer holds whole objects, and survives a callback that throws', async () => {
  const { namespace, connection, create, edit, remove } = await setUp();
  await create('a');
  await edit('a');
  const seen: unknown[] = [];
  const informer = new Informer(new KubeClient(connection), configMaps, {
    selection: { namespace },
    onChange({ metadata, data }, previous) {
      if (metadata.name === 'b' && !previous) throw new Error('a bug');
      seen.push([metadata.name, previous?.metadata.name, data]);
    },
    onDelete: ({ data }) => void seen.push(['deleted', data]),
    onError: (error) => void seen.push(String(error)),
  });
  await informer.start(cleanup.signal);
  expect(informer.get({ namespace, name: 'a' })?.data).toEqual({ edited: 'é' });
  expect(informer.get({ namespace, name: 'a' })?.metadata).not.toHaveProperty('managedFields');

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
  expect(informer.values().map(({ metadata }) => metadata.name)).toEqual(['b']);
});

test('a change whose callback throws comes again, where nothing else keeps it', async () => {
  const { namespace, connection, create } = await setUp();
  const seen: string[] = [];
  await create('a');
  cleanup.run((signal) =>
    watchObjects(new KubeClient(connection), configMaps, {
      selection: { namespace },
      signal,
      onChange({ metadata }) {
        if (seen.push(metadata.name) === 1) throw new Error('a bug');
      },
    }),
  );
  await eventually(() => expect(seen).toEqual(['a', 'a']));
});

// If one of these fails after an upgrade of the library, it may be fit to open our watches.
describe("client-node's Watch, beside ours,", () => {
  async function setUpBoth() {
    const { connection, namespace, proxy, create } = await setUp();
    const config = new KubeConfig();
    const caData = btoa(cluster.plane.caCertificate);
    const token = String((await connection.headers(false)).authorization).replace('Bearer ', '');
    config.loadFromClusterAndUser(
      { name: 'lab', server: proxy.url, caData, skipTLSVerify: false },
      { name: 'app', token },
    );
    const client = new KubeClient({ ...connection, server: proxy.url });
    return {
      namespace,
      proxy,
      create,
      theirs: (where: string, onEvent: () => void, onEnd: (error: unknown) => void) =>
        new Watch(config).watch(
          resourcePath(configMaps, { namespace: where }),
          { timeoutSeconds: 1 },
          onEvent,
          onEnd,
        ),
      ours: (where: string, graceMs: number) =>
        streamEvents(client, configMaps, {
          selection: { namespace: where },
          resourceVersion: '',
          timeoutSec: 1,
          graceMs,
          signal: cleanup.signal,
        }).next(),
    };
  }

  it('gives no means to end a request that the server never answers', async () => {
    const { namespace, proxy, theirs, ours } = await setUpBoth();
    proxy.hang(true);
    const controller = theirs(
      namespace,
      () => undefined,
      () => undefined,
    );
    await expect(ours(namespace, 2000)).rejects.toThrow('went silent');
    expect(await Promise.race([controller, sleep(0, 'not handed out')])).toBe('not handed out');
    await eventually(() => expect(proxy.openConnections).toBe(1));
  });

  it("drops the server's reason for a refusal", async () => {
    const { theirs, ours } = await setUpBoth();
    const error = await new Promise((resolve) => void theirs('default', () => undefined, resolve));
    expect(error).toMatchObject({ statusCode: 403, message: 'Forbidden' });
    await expect(ours('default', 30_000)).rejects.toThrow('cannot watch resource "configmaps"');
  });

  it('reports a clean end after its callback threw, so the change is lost', async () => {
    const { namespace, create, theirs } = await setUpBoth();
    await create('a');
    let calls = 0;
    const fail = () => {
      throw new Error(`bug ${++calls}`);
    };
    const error = await new Promise((resolve) => void theirs(namespace, fail, resolve));
    expect([calls, error]).toEqual([1, null]);
  });
});

describe('the list cache', () => {
  const LONG_MS = 600_000;

  async function setUpCache(tuning: Partial<CacheTuning> = {}) {
    const bench = await setUp();
    const { namespace } = bench;
    const client = new CountingClient({ ...bench.connection, server: bench.proxy.url });
    const cache = new ListCache(client, [[configMaps, { maxLagMs: LONG_MS, ...tuning }]]);
    cleanup.defer(() => cache.invalidate());
    const names = async () =>
      [...(await cache.read(configMaps, { namespace }))!.values()].map(
        ({ metadata }) => metadata.name,
      );
    await bench.create('a');
    expect(await names()).toEqual(['a']);
    await eventually(() => expect(client.watches).toBeGreaterThan(0));
    return { ...bench, client, cache, names };
  }

  it('follows changes with no further list, from one watch to the next', async () => {
    const { create, remove, client, cache, names } = await setUpCache({
      watchSec: 1,
      catchUpMs: LONG_MS,
    });
    await remove('a');
    await eventually(() => expect(client.watches).toBeGreaterThan(1));
    cache.expectWrite(configMaps, await create('b'));
    expect([await names(), client.lists]).toEqual([['b'], 1]);
  });

  it.each(['write', 'hint', 'latest'])(
    'lists again when its watch does not bring an expected %s',
    async (source) => {
      const { create, proxy, cache, names, namespace } = await setUpCache({ catchUpMs: 50 });
      proxy.stall();
      const made = await create('b');
      const id = `${made.metadata.uid}-${made.metadata.resourceVersion}-created`;
      expect(await names()).toEqual(['a']);
      if (source === 'write') cache.expectWrite(configMaps, made);
      else if (source === 'latest') await cache.expectLatest(configMaps, made.metadata);
      else cache.expectHint({ id, extensions: { kind: 'ConfigMap', namespace } });
      expect(await names()).toEqual(['a', 'b']);
    },
  );

  it('fails, and never falls back on the old list, while it cannot list', async () => {
    const { create, proxy, cache, names } = await setUpCache({ catchUpMs: 50 });
    proxy.stall();
    proxy.refuse(true);
    cache.expectWrite(configMaps, await create('b'));
    await expect(names()).rejects.toThrow(/ECONNRESET|EPIPE|disconnected/);
    await expect(names()).rejects.toThrow(/ECONNRESET|EPIPE|disconnected/);
    proxy.refuse(false);
    expect(await names()).toEqual(['a', 'b']);
  });

  it('lists again when its watch has been silent, though nobody expects anything', async () => {
    const { create, proxy, names } = await setUpCache({ watchSec: 600, maxLagMs: 1000 });
    proxy.stall();
    await create('b');
    await eventually(async () => expect(await names()).toEqual(['a', 'b']), { timeoutMs: 20_000 });
  });

  it('lists again after the server has ended a watch early', async () => {
    const { client, cache, names } = await setUpCache({ watchSec: 600 });
    client.endsWatchesEarly = true;
    cache.invalidate();
    await names();
    await eventually(() => expect(client.watches).toBeGreaterThan(2));
    expect([await names(), client.lists]).toEqual([['a'], 3]);
  });

  it('lists again at its greatest age, however sound its watches seem', async () => {
    const { client, names } = await setUpCache({ maxAgeMs: 1 });
    expect([await names(), client.lists]).toEqual([['a'], 2]);
  });

  it('stops watching when it is no longer read', async () => {
    const { client } = await setUpCache({ watchSec: 1, idleMs: 3000 });
    await eventually(async () => {
      const { watches } = client;
      await sleep(1500);
      expect(client).toMatchObject({ watches, openWatches: 0 });
    });
  });

  it("lists again after another's write to the tracked object, and not after its own", async () => {
    const { create, edit, client, cache, names } = await setUpCache({ catchUpMs: LONG_MS });
    const listsAfter = async (tracked: kinds.ConfigMap) => {
      cache.invalidateIfOthersWrote(tracked);
      await names();
      return client.lists;
    };
    expect(await listsAfter(await create('ledger'))).toBe(2);
    const own = await edit('ledger');
    cache.expectWrite(configMaps, own);
    expect(await listsAfter(own)).toBe(2);
    const others = await cluster.client.update(configMaps, { ...own, data: {} });
    expect(await listsAfter(others)).toBe(3);
  });
});
