import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeClient } from '../../../shared/kube/client.ts';
import type { Draft } from '../../../shared/kube/objects.ts';
import { LABEL } from '../../../shared/resources/names.ts';
import type { NetworkDevice } from '../../../shared/modules/onboarding/resources/device.ts';
import {
  NETWORK_LABEL,
  networkDevices,
} from '../../../shared/modules/onboarding/resources/kinds.ts';
import type { Settings } from '../../../shared/runtime/settings.ts';
import type { ControlPlane } from '../control-plane/control-plane.ts';
import { services } from '../runner/kinds.ts';
import type { Image, SimulatorDescription, SwitchDescription } from '../simulator/simulator.ts';
import { applyObjects } from './deploy.ts';
import { AUTHORITY_SECRET, deviceManifest, labFleet, type LabSwitch } from './fleet.ts';

export const LOGIN_SECRET = 'switch-login';

/** Newer than the factory's, and older than the lab's image, so that a campaign can follow. */
const FIRST_VERSION = '17.14.01';

/** What lab.json has with the onboarding module. */
export interface OnboardingDescription {
  readonly ztpUrl: string;
  /** Each manifest provisions its switch, and enrolls it. */
  readonly blankDevices: readonly {
    name: string;
    serial: string;
    manifest: Draft<NetworkDevice>;
  }[];
}

export function blankSwitches({ modules }: Settings): LabSwitch[] {
  return labFleet(modules.onboarding ? 3 : 0).map((place, index) => ({
    ...place,
    name: `blank-0${index + 1}`,
    serial: `NEW0000${index + 1}`,
    blank: true,
  }));
}

async function ztpUrlOf(
  client: KubeClient,
  settings: Settings,
  signal: AbortSignal,
): Promise<string> {
  const key = { namespace: settings.systemNamespace, name: `${settings.name}-ztp` };
  for (;;) {
    const service = await client.get(services, key);
    if (!service) throw new Error(`The Service ${key.name} is gone. Apply the lab's manifests.`);
    if (service.status?.url) return service.status.url;
    await sleep(100, undefined, { signal });
  }
}

export function loginSecret(
  namespace: string,
  { username, password }: SimulatorDescription,
): object {
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'kubernetes.io/basic-auth',
    metadata: { namespace, name: LOGIN_SECRET },
    stringData: { username, password },
  };
}

/** A Device that provisions the blank switch with the image, and then enrolls it. */
export function blankDeviceManifest(
  blank: LabSwitch & SwitchDescription,
  namespace: string,
  simulator: SimulatorDescription,
  image: Image,
): Draft<NetworkDevice> {
  const { metadata } = deviceManifest(blank, namespace, simulator);
  const { [LABEL.managed]: _managed, ...topology } = metadata.labels ?? {};
  return {
    apiVersion: networkDevices.apiVersion,
    kind: networkDevices.kind,
    metadata: { ...metadata, labels: { ...topology, [NETWORK_LABEL.serial]: blank.serial } },
    spec: {
      endpoint: {
        address: `${blank.address}:${blank.gnoiPort}`,
        secretRef: { name: LOGIN_SECRET },
        tls: { ca: { name: AUTHORITY_SECRET, key: 'ca.crt' } },
      },
      provisioning: { image: { url: image.url, checksum: image.sha256, checksumType: 'SHA256' } },
      enrollment: { restconfPort: blank.restconfPort, maxPods: 16 },
      paused: false,
    },
  };
}

/** Gives the blank switches the address of `ztp`, and people what a Device needs. */
export async function openOnboarding(
  plane: ControlPlane,
  settings: Settings,
  simulator: SimulatorDescription,
  { signal, seed }: { signal: AbortSignal; seed: boolean },
): Promise<OnboardingDescription | undefined> {
  if (!settings.modules.onboarding) return undefined;
  const { url } = simulator;
  const logins = settings.deviceNamespaces.map((namespace) => loginSecret(namespace, simulator));
  if (seed) await applyObjects(plane, logins);
  const ztpUrl = await ztpUrlOf(plane.client, settings, signal);
  await fetch(`${url}/dhcp`, { method: 'PUT', body: JSON.stringify({ url: ztpUrl }) });
  const image = (await (await fetch(`${url}/images/${FIRST_VERSION}`)).json()) as Image;

  const [namespace = ''] = settings.deviceNamespaces;
  const blankDevices = blankSwitches(settings).flatMap((blank) => {
    const where = simulator.switches.find(({ name }) => name === blank.name);
    if (!where) return [];
    const manifest = blankDeviceManifest({ ...blank, ...where }, namespace, simulator, image);
    return { name: blank.name, serial: blank.serial, manifest };
  });
  return { ztpUrl, blankDevices };
}
