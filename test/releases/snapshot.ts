import { Client, credentials } from '@grpc/grpc-js';
import { fromJSON, type ServiceDefinition } from '@grpc/proto-loader';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { layoutOf } from '../../infra/local/control-plane/files.ts';
import type { Lab } from '../../infra/local/lab/lab.ts';
import type { SwitchRecord } from '../../infra/local/simulator/switch/record.ts';
import { journalHead, JournalReader } from '../../shared/journal/pages.ts';
import { configMaps, leases, nodes } from '../../shared/kube/kinds.ts';
import type { KubeObject, Resource } from '../../shared/kube/objects.ts';
import { freezes } from '../../shared/resources/freeze.ts';
import { devices, rollouts, upgrades } from '../../shared/resources/kinds.ts';
import { LABEL } from '../../shared/resources/names.ts';
import { standards } from '../../shared/resources/standard.ts';
import { processTable } from '../support/process-table.ts';

export const SNAPSHOT_SUFFIX = '.json.gz';

/** What a release stored in the middle of a campaign, and the state of the switches at that moment. */
export interface Snapshot {
  /** By their keys in etcd, each owner before what it owns. */
  objects: Record<string, KubeObject>;
  switches: SwitchRecord[];
  imageOrigin: string;
  /** The ids in its journal, in order. 0.1.0 kept none. */
  journal?: string[];
}

/** A resource, its prefix in etcd, and a selection. */
type Kind = [Resource, string, object];

const switchesFile = (dir: string) => join(dir, 'simulator', 'switches.jsonl');

async function readSwitches(dir: string) {
  const lines = (await readFile(switchesFile(dir), 'utf8')).trim().split('\n');
  const records = lines.map((line) => JSON.parse(line) as SwitchRecord);
  return [...new Map(records.map((record) => [record.name, record])).values()];
}

export async function journalIds({ plane: { client }, settings }: Lab) {
  const head = await client.get(configMaps, journalHead(settings));
  const ids: string[] = [];
  for await (const { facts } of new JournalReader(client, head!).pagesFrom(0))
    ids.push(...facts.map(({ id }) => id));
  return ids;
}

/** Call it once the lab's functions have stopped. */
export async function takeSnapshot(lab: Lab): Promise<Snapshot> {
  const { plane, settings, dir, description } = lab;
  const named = ({ name }: { name: string }) => ({ fieldSelector: `metadata.name=${name}` });
  const ours = { labelSelector: LABEL.deviceNamespace };
  const head = journalHead(settings);
  const { items } = await plane.client.list(configMaps, { namespace: head.namespace });
  const journal = items.filter(({ metadata }) => metadata.name.startsWith(head.name));
  const kinds: Kind[] = [
    [devices, 'cisco.vk/ciscodevices', {}],
    [nodes, 'minions', ours],
    [leases, 'leases', ours],
    [rollouts, 'ops.cisco.vk/iosxesoftwarerollouts', {}],
    [upgrades, 'ops.cisco.vk/iosxesoftwareupgrades', {}],
    [configMaps, 'configmaps', { labelSelector: LABEL.campaignUid }],
    [configMaps, 'configmaps', named(settings.policy)],
    [configMaps, 'configmaps', named(settings.ledger)],
    ...journal.map(({ metadata }): Kind => [configMaps, 'configmaps', named(metadata)]),
    [freezes, 'switchyard.dev/rebootfreezes', {}],
    [standards, 'switchyard.dev/softwarestandards', {}],
  ];
  const objects: Snapshot['objects'] = {};
  for (const [resource, prefix, selection] of kinds) {
    for (const item of (await plane.client.list(resource, selection)).items) {
      const { resourceVersion, ...metadata } = item.metadata;
      const key = ['/registry', prefix, metadata.namespace, metadata.name]
        .filter(Boolean)
        .join('/');
      objects[key] = {
        ...item,
        apiVersion: resource.apiVersion,
        kind: resource.kind,
        metadata,
      } as KubeObject;
    }
  }
  const imageOrigin = new URL(description.image.url).origin;
  return {
    objects,
    switches: await readSwitches(dir),
    imageOrigin,
    journal: await journalIds(lab),
  };
}

const bytes = (id: number) => ({ type: 'bytes', id });
const ETCD = {
  nested: {
    etcdserverpb: {
      nested: {
        Entry: { fields: { key: bytes(1), value: bytes(2) } },
        Done: { fields: {} },
        KV: { methods: { Put: { requestType: 'Entry', responseType: 'Done', comment: '' } } },
      },
    },
  },
};

/** As a restore of a backup does: no API gives an object its old UID, or skips its schema. */
async function putInEtcd(dir: string, entries: [string, string][]) {
  const { etcdData, credentials: folder } = layoutOf(dir);
  const { command } = processTable().find((each) =>
    each.command.includes(`--data-dir=${etcdData}`),
  )!;
  const address = /--listen-client-urls=https:\/\/127.0.0.1:(\d+)/.exec(command)![1]!;
  const files = ['etcd-ca.crt', 'etcd.key', 'etcd.crt'].map((name) => readFile(join(folder, name)));
  const tls = credentials.createSsl(...(await Promise.all(files)));
  const options = { 'grpc.enable_http_proxy': 0, 'grpc.ssl_target_name_override': 'localhost' };
  const client = new Client(`127.0.0.1:${address}`, tls, options);
  const { path, requestSerialize } = (fromJSON(ETCD)['etcdserverpb.KV'] as ServiceDefinition).Put!;
  const put = promisify((entry: object, done: (error: Error | null) => void) => {
    client.makeUnaryRequest(path, requestSerialize, (reply) => reply, entry, done);
  });
  for (const [key, value] of entries)
    await put({ key: Buffer.from(key), value: Buffer.from(value) });
  client.close();
}

/**
 * Stops a new lab, and leaves the snapshot in its folder. Only what named the first lab's ports is
 * changed, and the switches lose the faults and timings that held the campaign still.
 */
export async function restoreSnapshot(
  lab: Lab,
  snapshot: Snapshot,
  beforeStop: () => Promise<void>,
) {
  await lab.runner.stop();
  const now = new Map((await readSwitches(lab.dir)).map((record) => [record.name, record]));
  const ports = new Map(
    snapshot.switches.flatMap(({ name, restconfPort, gnoiPort }) => [
      [restconfPort, now.get(name)!.restconfPort],
      [gnoiPort, now.get(name)!.gnoiPort],
    ]),
  );
  const moved = (object: KubeObject) =>
    JSON.stringify(object)
      .replaceAll(snapshot.imageOrigin, new URL(lab.description.image.url).origin)
      .replace(/(?<="port":|"serialReadFrom\\":\\"127\.0\.0\.1:)\d+/g, (port) =>
        String(ports.get(Number(port)) ?? port),
      );
  await putInEtcd(
    lab.dir,
    Object.entries(snapshot.objects).map(([key, object]) => [key, moved(object)]),
  );
  await beforeStop();
  await lab.stop();

  const records = snapshot.switches.map((record) => {
    const { restconfPort, gnoiPort } = now.get(record.name)!;
    return `${JSON.stringify({ ...record, restconfPort, gnoiPort, faults: [], timings: {} })}\n`;
  });
  await writeFile(switchesFile(lab.dir), records.join(''));
}
