import { BROKER_CLASS_ANNOTATION, DEFAULT_CHANNEL } from '../../infra/charts/broker.ts';
import type { BrokerClass } from '../../infra/charts/config/deployment.ts';
import { STAND_IN_LABEL } from '../../infra/local/runner/install.ts';
import { findCondition, listSome } from '../../shared/conditions/conditions.ts';
import type { KubeClient } from '../../shared/kube/client.ts';
import { configMaps, namespaces } from '../../shared/kube/kinds.ts';
import type { KubeObject } from '../../shared/kube/objects.ts';
import type { Settings } from '../../shared/runtime/settings.ts';
import { listAll, OURS } from '../installation/find.ts';
import { brokers, deployments, services, type Service } from '../installation/kinds.ts';
import { fail, pass, unknown, type Checks, type Result } from './result.ts';

const SERVING = 'knative-serving';
const EVENTING = 'knative-eventing';
const AFFINITY_FLAG = 'kubernetes.podspec-affinity';
export const EVENTING_FEATURES = { namespace: EVENTING, name: 'config-features' };
const OLDEST_RELEASE = '1.22';

export interface Component {
  readonly namespace: string;
  readonly deployments: readonly string[];
  readonly fix: string;
}

const SERVING_CORE: Component = {
  namespace: SERVING,
  deployments: ['controller', 'webhook', 'activator', 'autoscaler'],
  fix: `Install Knative Serving ${OLDEST_RELEASE} or newer, with a networking layer.`,
};

const EVENTING_CORE: Component = {
  namespace: EVENTING,
  deployments: ['eventing-controller', 'eventing-webhook', 'job-sink'],
  fix: `Install Knative Eventing ${OLDEST_RELEASE} or newer.`,
};

const IN_MEMORY_CHANNEL = ['imc-controller', 'imc-dispatcher'];

const BROKERS: Record<BrokerClass, Component> = {
  MTChannelBasedBroker: {
    namespace: EVENTING,
    deployments: ['mt-broker-controller', 'mt-broker-ingress', 'mt-broker-filter'],
    fix: "Install Eventing's mt-channel-broker.yaml and its channel, or change broker.class.",
  },
  Kafka: {
    namespace: EVENTING,
    deployments: ['kafka-controller', 'kafka-broker-receiver'],
    fix: 'Install eventing-kafka-controller.yaml and eventing-kafka-broker.yaml, or change broker.class.',
  },
};

export type Deployment = KubeObject & { status?: { availableReplicas?: number } };

/** `found` are the Deployments of the component's namespace. */
export function judgeComponent(
  title: string,
  { namespace, deployments: needed, fix }: Component,
  found: readonly Deployment[],
): Result {
  const present = found.filter(({ metadata }) => needed.includes(metadata.name));
  const missing = needed.filter((name) => !present.some(({ metadata }) => metadata.name === name));
  if (missing.length > 0)
    return fail(`${title} lacks the Deployment ${missing.join(', ')} in ${namespace}.`, fix);
  const down = present.filter(({ status }) => !status?.availableReplicas);
  if (down.length > 0) {
    return fail(
      `${title} has no ready Pod of ${listSome(down.map(({ metadata }) => metadata.name))}.`,
      `Wait, or see why with kubectl describe pods -n ${namespace}.`,
    );
  }
  const version = present[0]?.metadata.labels?.['app.kubernetes.io/version'] ?? '';
  const number = /^v?(\d+\.\d+)/.exec(version)?.[1];
  if (number && number.localeCompare(OLDEST_RELEASE, 'en', { numeric: true }) < 0)
    return fail(`${title} is ${version}, which is too old.`, fix);
  return pass(`${[title, version].join(' ').trim()} is running.`);
}

/** Every gateway is installed differently, so only a route shows that there is one. */
export function judgeRoutes(ours: readonly Pick<Service, 'status'>[]): Result {
  const fix = 'Install a networking layer, and name it as ingress-class in config-network.';
  const routes = ours.flatMap((service) => findCondition(service, 'RoutesReady') ?? []);
  if (routes.some(({ status }) => status === 'True'))
    return pass('Knative routes to the functions.');
  const stuck = routes.find(({ reason }) => reason?.startsWith('Ingress'));
  return stuck
    ? fail(`No function has a route: ${stuck.reason ?? ''}.`, fix)
    : unknown('No function has been routed yet.', `Run this again after installing. ${fix}`);
}

/** With no domain, Knative gives even a public Service an address that only Pods can reach. */
export function judgeZtpAddress(ztp: Pick<Service, 'status'> | undefined): Result {
  const url = ztp?.status?.url;
  if (!url) return unknown('ztp has no address yet.', 'Run this again after installing.');
  return /\.svc(\.|$)/.test(new URL(url).hostname)
    ? fail(
        `ztp's address is ${url}, which no switch can reach.`,
        `Add your domain to ${SERVING}/config-domain, and point its DNS at the gateway.`,
      )
    : pass(`ztp's address is ${url}.`);
}

export function judgeOidc(isWanted: boolean, features: Record<string, string> = {}): Result {
  const isOn = features['authentication-oidc']?.toLowerCase() === 'enabled';
  const state = `Knative's authentication-oidc is ${isOn ? 'on' : 'off'}`;
  if (isOn === isWanted) return pass(`${state}, as broker.oidc says.`);
  const harm = isOn
    ? 'the JobSink would refuse every transfer'
    : 'it would refuse the EventPolicies';
  return fail(`${state}, so ${harm}.`, `Set broker.oidc to ${isOn}, or change the flag.`);
}

async function installedBrokerClass(client: KubeClient): Promise<string | undefined> {
  const [broker] = await listAll(client, brokers, OURS);
  return broker?.metadata.annotations?.[BROKER_CLASS_ANNOTATION];
}

/** That Knative's own processes run. `wanted` is undefined when no configuration was read. */
export function knativeChecks(
  client: KubeClient,
  { providerTaint, modules, name: installation, systemNamespace }: Settings,
  wanted: { class: BrokerClass; oidc: boolean } | undefined,
): Checks {
  const check = async (title: string, component: Component): Promise<Result> => {
    const { namespace } = component;
    if (component !== BROKERS.Kafka && (await isStandIn(client)))
      return pass(`The lab's runner stands in for ${title}.`);
    return judgeComponent(title, component, (await client.list(deployments, { namespace })).items);
  };

  const checkBroker = async (): Promise<Result> => {
    const installed = await installedBrokerClass(client);
    const name = wanted?.class ?? (installed === 'Kafka' ? 'Kafka' : 'MTChannelBasedBroker');
    const result = await check(`The broker class ${name}`, await brokerComponent(client, name));
    if (result.status === 'fail' || !installed || installed === name) return result;
    return fail(
      `The installed Broker has the class ${installed}, and Knative cannot change it to ${name}.`,
      'Pause all campaigns, delete the Broker, and apply the manifests.',
    );
  };

  return {
    'Knative Serving': () => check('Serving', SERVING_CORE),
    'Networking layer': async () =>
      (await isStandIn(client))
        ? pass("The lab's runner routes.")
        : judgeRoutes(await listAll(client, services, OURS)),
    ...(modules.onboarding && {
      'Provisioning address': async () =>
        judgeZtpAddress(
          await client.get(services, { namespace: systemNamespace, name: `${installation}-ztp` }),
        ),
    }),
    'Knative Eventing': () => check('Eventing', EVENTING_CORE),
    'Broker class': checkBroker,
    ...(wanted && {
      'Sender authentication': async () =>
        judgeOidc(wanted.oidc, (await client.get(configMaps, EVENTING_FEATURES))?.data),
    }),
    ...(!providerTaint && { 'Affinity flag': () => checkAffinityFlag(client) }),
  };
}

/** Whether the cluster is a lab. */
export async function isStandIn(client: KubeClient): Promise<boolean> {
  return !!(await client.get(namespaces, { name: SERVING }))?.metadata.labels?.[STAND_IN_LABEL];
}

async function checkAffinityFlag(client: KubeClient): Promise<Result> {
  if (await isStandIn(client)) return pass("The lab's runner needs no flag.");
  const features = await client.get(configMaps, { namespace: SERVING, name: 'config-features' });
  return /^(enabled|allowed)$/i.test(features?.data?.[AFFINITY_FLAG] ?? '')
    ? pass('Functions may carry the affinity that keeps them off switches.')
    : fail(
        'With providerTaint off, functions need an affinity, and Knative would refuse it.',
        `Set ${AFFINITY_FLAG} to enabled in ${SERVING}/config-features, or turn providerTaint on.`,
      );
}

/** A channel broker runs on whichever channel the cluster has made its default. */
async function brokerComponent(client: KubeClient, name: BrokerClass): Promise<Component> {
  const component = BROKERS[name];
  if (name === 'Kafka') return component;
  const defaults = await client.get(configMaps, DEFAULT_CHANNEL);
  return Object.values(defaults?.data ?? {}).some((text) => text.includes('InMemoryChannel'))
    ? { ...component, deployments: [...component.deployments, ...IN_MEMORY_CHANNEL] }
    : component;
}
