import { isIPv4 } from 'node:net';
import type { z } from 'zod';
import {
  APP_CONFIG_PATH,
  APP_STATE_PATH,
  appConfigSchema,
  appStateSchema,
} from './app-hosting-models.ts';
import { DeviceFault } from './fault.ts';
import { member, type RestconfClient } from './restconf.ts';

export interface HostedApp {
  id: string;
  /** The switch's own word, such as DEPLOYED or RUNNING. Absent while it is only configured. */
  state?: string;
  /** Only for an application that we installed. */
  podUID?: string;
  configured: boolean;
  address?: string;
  /** The switch does not accept the package's signature, or has not checked it yet. */
  packageInvalid?: boolean;
}

/** What all applications on a switch may use together. */
export interface AppCapacity {
  cpuUnits?: number;
  memoryMb?: number;
  diskMb?: number;
}

export const POD_UID_LABEL = 'io.kubernetes.pod.uid';
/** Tells our applications from those of Cisco Virtual Kubelet, which have the same ids and labels. */
export const OWNER_OPTION = '--label dev.switchyard.installed=true';

export function appIdOf(podUID: string, containerIndex: number): string {
  return `cvk000${containerIndex}_${podUID.replaceAll('-', '')}`;
}

/** Every application in the configuration or the operational data, both read now. */
export async function readAppInventory(client: RestconfClient): Promise<HostedApp[]> {
  const config = await read(client, APP_CONFIG_PATH, appConfigSchema);
  const state = await read(client, APP_STATE_PATH, appStateSchema);
  const apps = new Map<string, HostedApp>();
  for (const entry of config.apps?.app ?? []) {
    const id = entry['application-name'];
    const options = entry['run-optss']?.['run-opts'].map((line) => line['line-run-opts']) ?? [];
    apps.set(id, { id, configured: true, podUID: provenPodUID(id, options) });
  }
  for (const entry of state.app) {
    const addresses = entry['network-interfaces']?.['network-interface'] ?? [];
    apps.set(entry.name, {
      ...(apps.get(entry.name) ?? { id: entry.name, configured: false }),
      state: entry.details?.state || 'UNKNOWN',
      address: addresses.map((each) => each['ipv4-address']).find(isAssigned),
      packageInvalid: entry['pkg-policy']?.endsWith('iox-pkg-policy-invalid') || undefined,
    });
  }
  return [...apps.values()];
}

export function isAssigned(address: string | undefined): boolean {
  return address !== undefined && isIPv4(address) && address !== '0.0.0.0';
}

export async function readAppCapacity(client: RestconfClient): Promise<AppCapacity> {
  const [resources] = (await read(client, APP_STATE_PATH, appStateSchema))['app-resources'];
  return {
    cpuUnits: resources?.cpu[0]?.['quota-unit'],
    memoryMb: resources?.memory[0]?.quota,
    diskMb: resources?.['storage-device'][0]?.quota,
  };
}

/** Whole lines only, so that a label quoted inside another option proves nothing. */
function provenPodUID(id: string, options: readonly string[]): string | undefined {
  const prefix = `--label ${POD_UID_LABEL}=`;
  const uid = options.find((line) => line.startsWith(prefix))?.slice(prefix.length);
  if (!uid || !options.includes(OWNER_OPTION)) return undefined;
  return /^cvk000\d_/.test(id) && id === appIdOf(uid, Number(id[6])) ? uid : undefined;
}

async function read<T>(client: RestconfClient, path: string, schema: z.ZodType<T>): Promise<T> {
  const node = path.replace(/^.*:/, '');
  const reply = await client.get(path);
  const isAbsent = reply === undefined || JSON.stringify(reply) === '{}';
  const parsed = schema.safeParse(isAbsent ? {} : member(reply, node));
  if (parsed.success) return parsed.data;
  const where = [node, ...(parsed.error.issues[0]?.path ?? [])].map(String).join('/');
  throw new DeviceFault(
    'UnexpectedReply',
    `${client.peer} sent a missing or malformed ${where}. Check "show app-hosting list" on the switch.`,
  );
}
