import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SIMULATOR_BUNDLE } from '../../infra/image/layout.ts';
import type { SimulatorDescription, SwitchOptions } from '../../infra/local/simulator/simulator.ts';
import type { KubeClient } from '../../shared/kube/client.ts';
import { PACKAGE_ROOT } from '../../shared/package/root.ts';

export const OUTSIDE = 'switchyard-test-outside';
export const OUTSIDER_URL = `http://outsider.${OUTSIDE}.svc.cluster.local`;

const TIMINGS = { transferMs: 2000, installMs: 500, activateMs: 500, rebootMs: 5000 };

export async function outsiderManifests(image: string) {
  const metadata = { namespace: OUTSIDE, name: 'outsider', labels: { app: 'outsider' } };
  const source = await readFile(new URL('outsider-pod.js', import.meta.url), 'utf8');
  const address = { fieldRef: { fieldPath: 'status.podIP' } };
  const container = {
    name: 'outsider',
    image,
    command: ['node', '--input-type=module', '--eval', source],
    env: [{ name: 'SWITCHYARD_SIMULATOR_ADDRESS', valueFrom: address }],
    volumeMounts: [{ name: 'work', mountPath: '/work' }],
    readinessProbe: { tcpSocket: { port: 8080 }, periodSeconds: 2 },
  };
  const pod = {
    containers: [container],
    volumes: [{ name: 'work', emptyDir: {} }],
    serviceAccountName: metadata.name,
    terminationGracePeriodSeconds: 0,
  };
  const service = { selector: metadata.labels, ports: [{ port: 80, targetPort: 8080 }] };
  return [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: OUTSIDE } },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    { apiVersion: 'v1', kind: 'Pod', metadata, spec: pod },
    { apiVersion: 'v1', kind: 'Service', metadata, spec: service },
  ];
}

/** Drives outsider-pod.js, through the API server. */
export class Outsider {
  constructor(readonly client: KubeClient) {}

  async startSimulator(switches: readonly SwitchOptions[]) {
    const bundle = await readFile(join(PACKAGE_ROOT, SIMULATOR_BUNDLE), 'utf8');
    return this.#send<SimulatorDescription>('/simulator', { bundle, switches, timings: TIMINGS });
  }

  /** Gives an address on the Pod's loopback that leads to this host of the gateway. */
  startRelay(gateway: string, host: string) {
    return this.#send<string>('/relay', { gateway, host });
  }

  /** An HTTP request from the Pod. */
  call(url: string, init: { method?: string; headers?: object; body?: string } = {}) {
    return this.#send<{ status: number; text: string }>('/call', { url, ...init });
  }

  async post(url: string, event: object, token?: string) {
    const headers = {
      'content-type': 'application/cloudevents+json',
      ...(token && { authorization: `Bearer ${token}` }),
    };
    return (await this.call(url, { method: 'POST', headers, body: JSON.stringify(event) })).status;
  }

  subscriber(change: { isDown?: boolean } = {}) {
    return this.#send<{ refused: number }>('/subscriber', change);
  }

  received() {
    return this.#send<Record<string, { id: string; traceparent?: string }[]>>('/received', {});
  }

  #send<T>(path: string, body: object) {
    return this.client.call<T>({
      method: 'POST',
      path: `/api/v1/namespaces/${OUTSIDE}/pods/outsider:8080/proxy${path}`,
      body,
      signal: AbortSignal.timeout(120_000),
    });
  }
}
