import type { Draft } from '../../../../shared/kube/objects.ts';
import { services, type Container, type Deployment, type Service } from '../kinds.ts';
import { Problem } from '../problem.ts';

export const SERVICE_LABEL = 'serving.knative.dev/service';
export const SERVICE_UID_LABEL = 'serving.knative.dev/serviceUID';
export const REVISION_LABEL = 'serving.knative.dev/revision';

const MIN_SCALE = 'autoscaling.knative.dev/min-scale';
const RESERVED_ENV = ['PORT', 'K_SERVICE', 'K_CONFIGURATION', 'K_REVISION'];
const RESERVED_PORTS = [8008, 8012, 8013, 8022, 9090, 9091];
const DEFAULT_PORT = 8080;
const DEFAULT_TIMEOUT_SECONDS = 300;

export interface Limits {
  /** Open requests per Pod; 0 is unlimited. */
  readonly concurrency: number;
  readonly timeoutMs: number;
  readonly responseStartTimeoutMs: number;
}

/** What one generation of a Service runs. */
export interface Revision {
  readonly name: string;
  readonly minScale: number;
  readonly limits: Limits;
  deployment(replicas: number): Draft<Deployment>;
}

/** Throws a Problem for a Service that Knative would refuse. */
export function revisionOf(service: Service): Revision {
  validate(service);
  const { metadata, spec } = service.spec.template;
  const name = `${service.metadata.name}-${String(service.metadata.generation).padStart(5, '0')}`;
  return {
    name,
    minScale: Number(metadata?.annotations?.[MIN_SCALE] ?? 0),
    limits: {
      concurrency: spec.containerConcurrency ?? 0,
      timeoutMs: secondsOr300(spec.timeoutSeconds) * 1000,
      responseStartTimeoutMs: secondsOr300(spec.responseStartTimeoutSeconds) * 1000,
    },
    deployment: (replicas) => deploymentOf(service, name, replicas),
  };
}

function secondsOr300(seconds = 0): number {
  return seconds === 0 ? DEFAULT_TIMEOUT_SECONDS : seconds;
}

function deploymentOf(service: Service, revision: string, replicas: number): Draft<Deployment> {
  const { namespace, name, uid } = service.metadata;
  const { metadata, spec } = service.spec.template;
  const { containerConcurrency, timeoutSeconds, responseStartTimeoutSeconds, ...rest } = spec;
  const { idleTimeoutSeconds, containers, ...podSpec } = rest;
  const matchLabels = { [SERVICE_UID_LABEL]: uid, [REVISION_LABEL]: revision };
  const labels = {
    ...metadata?.labels,
    ...matchLabels,
    [SERVICE_LABEL]: name,
    'serving.knative.dev/configuration': name,
  };
  const env = [
    { name: 'PORT', value: String(containers[0]?.ports?.[0]?.containerPort ?? DEFAULT_PORT) },
    { name: 'K_SERVICE', value: name },
    { name: 'K_CONFIGURATION', value: name },
    { name: 'K_REVISION', value: revision },
  ];
  const complete = (container: Partial<Container>): Container => ({
    name: 'user-container',
    ...container,
    env: [...(container.env ?? []), ...env],
    readinessProbe: withPort(container.readinessProbe ?? {}),
    ...(container.livenessProbe && { livenessProbe: withPort(container.livenessProbe) }),
    ...(container.startupProbe && { startupProbe: withPort(container.startupProbe) }),
  });
  const owner = { apiVersion: services.apiVersion, kind: services.kind, name, uid };
  return {
    metadata: {
      namespace,
      name: `${revision}-deployment`,
      labels,
      ownerReferences: [{ ...owner, controller: true }],
    },
    spec: {
      replicas,
      selector: { matchLabels },
      template: {
        metadata: { labels, annotations: metadata?.annotations },
        spec: {
          ...podSpec,
          containers: containers.map(complete),
          terminationGracePeriodSeconds: secondsOr300(timeoutSeconds),
        },
      },
    },
  };
}

type Probe = NonNullable<Container['readinessProbe']>;

/** Knative lets a probe leave out its port, and Kubernetes does not. */
function withPort(probe: Probe): Probe {
  if (probe.exec ?? probe.grpc) return probe;
  if (probe.httpGet) return { ...probe, httpGet: { ...probe.httpGet, port: DEFAULT_PORT } };
  return { ...probe, tcpSocket: { port: DEFAULT_PORT } };
}

function validate({ metadata, spec }: Service): void {
  const invalid = (message: string): Problem => new Problem('InvalidService', message);
  const annotations = Object.keys(metadata.annotations ?? {});
  const misplaced = annotations.find((key) => key.startsWith('autoscaling.knative.dev/'));
  if (misplaced) throw invalid(`${misplaced} is on the Service. Move it to spec.template.`);
  if (!/^\d{1,4}$/.test(spec.template.metadata?.annotations?.[MIN_SCALE] ?? '0')) {
    throw invalid(`${MIN_SCALE} must be a whole number.`);
  }
  const { containers } = spec.template.spec;
  const env = containers.flatMap((container) => container.env ?? []);
  const reserved = env.find(({ name }) => RESERVED_ENV.includes(name));
  if (reserved) throw invalid(`Knative sets ${reserved.name} itself. Remove it from env.`);

  const [port, ...more] = containers.flatMap((container) => container.ports ?? []);
  if (!port) return;
  if (more.length > 0) throw invalid('A Service has one port. Remove the others.');
  if (RESERVED_PORTS.includes(port.containerPort)) {
    throw invalid(`Knative reserves port ${port.containerPort}. Use ${DEFAULT_PORT}.`);
  }
  if (port.name && !['http1', 'h2c'].includes(port.name)) {
    throw invalid(`The port is named "${port.name}". Use http1, h2c or no name.`);
  }
}
