import type { Pod } from '../../shared/kube/kinds.ts';
import { podField } from './environment.ts';
import { RESOURCES } from './resources.ts';
import type { Container } from './types.ts';

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Acted on by us or by the control plane, or set on every Pod by the API server. */
const POD_USED = words(`
  affinity automountServiceAccountToken containers dnsPolicy enableServiceLinks nodeName nodeSelector
  preemptionPolicy priority priorityClassName readinessGates restartPolicy schedulerName
  serviceAccount serviceAccountName terminationGracePeriodSeconds tolerations
  topologySpreadConstraints volumes`);
const CONTAINER_USED = words(`
  env envFrom image imagePullPolicy lifecycle name ports resources terminationMessagePath
  terminationMessagePolicy volumeMounts`);

/** Without these, something other would run than was asked for, or with more privilege. */
const POD_REFUSED = words(`
  activeDeadlineSeconds hostIPC hostNetwork hostPID initContainers resourceClaims resources
  runtimeClassName securityContext shareProcessNamespace`);
const CONTAINER_REFUSED = words(
  'args command restartPolicy securityContext volumeDevices workingDir',
);

const DATA_VOLUMES = ['secret', 'configMap', 'projected', 'downwardAPI'];
const TOKEN_MOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

function setFields(object: object | undefined): string[] {
  return Object.entries(object ?? {}).flatMap(([name, value]: [string, unknown]) =>
    value && (typeof value !== 'object' || Object.keys(value).length > 0) ? name : [],
  );
}

function refusedParts(pod: Pod, container: Container): string[] {
  const { lifecycle, resources, ports = [], volumeMounts = [], env = [] } = container;
  const parts = {
    'lifecycle.postStart': lifecycle?.postStart,
    'lifecycle.preStop': lifecycle?.preStop && !lifecycle.preStop.sleep,
    'ports.hostPort': ports.some(({ hostPort }) => hostPort),
    // Kubernetes adds the token's mount to every Pod.
    volumeMounts: volumeMounts.some(({ mountPath }) => mountPath !== TOKEN_MOUNT),
  };
  const unreadable = env.filter(({ valueFrom: from }) =>
    from?.fieldRef
      ? podField(pod, from.fieldRef.fieldPath) === undefined
      : from && !from.secretKeyRef && !from.configMapKeyRef,
  );
  return [
    ...setFields(container).filter((name) => CONTAINER_REFUSED.includes(name)),
    ...Object.entries(parts).flatMap(([name, isSet]) => (isSet ? name : [])),
    ...Object.keys({ ...resources?.requests, ...resources?.limits })
      .filter((name) => !Object.hasOwn(RESOURCES, name))
      .map((name) => `resources[${name}]`),
    ...unreadable.map(({ name }) => `env[${name.slice(0, 63)}].valueFrom`),
  ];
}

/** The fields that a switch does not act on. One that we do not know is ignored, and so reported. */
export function unusedFields(pod: Pod): { refused: string[]; ignored: string[] } {
  const { containers = [], volumes = [] } = pod.spec ?? {};
  const inContainers = (find: (container: Container) => string[]): string[] =>
    containers.flatMap((each) => find(each).map((name) => `containers[${each.name}].${name}`));
  const outside = (object: object | undefined, known: string[]): string[] =>
    setFields(object).filter((name) => !known.includes(name));
  const refused = [
    ...setFields(pod.spec).filter((name) => POD_REFUSED.includes(name)),
    ...volumes
      .filter((volume) => !DATA_VOLUMES.some((kind) => kind in volume))
      .map(({ name }) => `volumes[${name}]`),
    ...inContainers((container) => refusedParts(pod, container)),
  ];
  const ignored = [
    ...outside(pod.spec, POD_USED),
    ...inContainers((container) => outside(container, CONTAINER_USED)),
  ];
  const paths = (names: string[]): string[] => names.map((name) => `spec.${name}`);
  return { refused: paths(refused), ignored: paths(ignored) };
}
