import { k8s } from 'cdk8s-plus-34';
import type { Construct } from 'constructs';
import type { BrokerClass } from './config/deployment.ts';
import type { Installation } from './config/installation.ts';
import { Broker, type DeliverySpec } from './knative.ts';

export const BROKER_CLASS_ANNOTATION = 'eventing.knative.dev/broker.class';

/** Named, since the cluster's default for a Broker may be that of another class. */
export const DEFAULT_CHANNEL = { namespace: 'knative-eventing', name: 'config-br-default-channel' };

/** The Service in knative-eventing that takes the events of each class. */
const BROKER_INGRESS: Record<BrokerClass, string> = {
  MTChannelBasedBroker: 'broker-ingress',
  Kafka: 'kafka-broker-ingress',
};

/** Known beforehand, so the bridge needs no SinkBinding, whose edit to its Pod admission would refuse. */
export function brokerUrl({ config, settings }: Installation): string {
  const host = `${BROKER_INGRESS[config.broker.class]}.knative-eventing.svc.cluster.local`;
  return `http://${host}/${settings.systemNamespace}/${settings.name}`;
}

/** The Broker, of the configured class whatever the cluster's default is. */
export function addBroker(
  scope: Construct,
  { config: { broker }, settings }: Installation,
  delivery: DeliverySpec,
): void {
  const { systemNamespace: namespace, name } = settings;
  const { kafka } = broker;
  const kafkaConfig = { namespace, name: `${name}-kafka-broker` };
  if (kafka) {
    new k8s.KubeConfigMap(scope, 'kafka', {
      metadata: kafkaConfig,
      data: {
        'bootstrap.servers': kafka.bootstrapServers.join(','),
        'default.topic.partitions': String(kafka.partitions),
        'default.topic.replication.factor': String(kafka.replicationFactor),
        ...(kafka.authSecret && { 'auth.secret.ref.name': kafka.authSecret }),
      },
    });
  }
  const annotations = {
    [BROKER_CLASS_ANNOTATION]: broker.class,
    // Otherwise the bridge would wait for the slowest subscriber, and one failure would repeat the event to all.
    'messaging.knative.dev/async-handler': 'true',
  };
  new Broker(scope, 'broker', {
    metadata: { namespace, name, annotations },
    spec: {
      config: { apiVersion: 'v1', kind: 'ConfigMap', ...(kafka ? kafkaConfig : DEFAULT_CHANNEL) },
      delivery,
    },
  });
}
