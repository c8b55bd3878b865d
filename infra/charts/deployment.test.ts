import { App, Chart } from 'cdk8s';
import { k8s } from 'cdk8s-plus-34';
import { parseDeployment } from './config/load.ts';
import { Switchyard, type SwitchyardProps } from './index.ts';

const image = `registry.example.com:5000/net/switchyard@sha256:${'a'.repeat(64)}`;

function synth(props: Omit<SwitchyardProps, 'image'>) {
  const app = new App();
  // The audit must not take a role of the user's for one of ours.
  new k8s.KubeRole(new Chart(app, 'own'), 'role', { metadata: { name: 'own' } });
  new Switchyard(app, 'yard', { image, ...props });
  const objects = app.charts.find(({ node }) => node.id.endsWith('workloads'))!.toJson();
  const all = (kind: string) => objects.filter((object) => object.kind === kind);
  const one = (kind: string, name = '') =>
    all(kind).find(({ metadata }) => metadata.name.endsWith(name));
  const template = (name: string) => one('Service', name).spec.template;
  const scale = (name: string) =>
    ['min-scale', 'max-scale', 'scale-down-delay'].map(
      (key) => template(name).metadata.annotations[`autoscaling.knative.dev/${key}`],
    );
  return { all, one, template, scale, bridge: one('Deployment', 'bridge').spec };
}

describe('by default', () => {
  const { all, one, scale, bridge } = synth({ deviceNamespaces: ['east', 'west'] });

  it('keeps what a campaign drives warm through a reboot and a soak', () => {
    for (const name of ['campaign', 'ledger', 'upgrade-step', 'record', 'projection'])
      expect([name, ...scale(name)]).toEqual([name, '0', '1', '900s']);
    expect(scale('audit')).toEqual(['0', '1', '60s']);
  });

  it('runs two bridges, of which an eviction may take one', () => {
    expect(bridge.replicas).toBe(2);
    expect(one('PodDisruptionBudget').spec).toMatchObject({
      maxUnavailable: 1,
      selector: bridge.selector,
    });
  });

  it('has a NetworkPolicy that selects each Pod', () => {
    for (const { metadata, spec } of ['Service', 'Deployment', 'JobSink'].flatMap(all)) {
      const policy = all('NetworkPolicy').find(
        (each) => each.metadata.namespace === metadata.namespace,
      );
      const { labels } = (spec.job?.spec ?? spec).template.metadata;
      expect(labels).toMatchObject(policy.spec.podSelector.matchLabels);
      const [{ namespaceSelector }] = policy.spec.ingress[0].from;
      expect(namespaceSelector.matchExpressions[0].values).toContain('knative-serving');
      expect(namespaceSelector.matchExpressions[0].values).not.toContain(metadata.namespace);
    }
  });

  it('states what Knative would add to a JobSink, so that an apply finds no difference', () => {
    const [{ env }] = one('JobSink').spec.job.spec.template.spec.containers;
    expect(env).toContainEqual({ name: 'K_EXECUTION_MODE', value: 'batch' });
  });
});

describe('a production configuration', () => {
  const { all, one, template, scale, bridge } = synth({
    imagePullSecrets: ['pull'],
    broker: {
      class: 'Kafka',
      kafka: { bootstrapServers: ['a:9092', 'b:9092'], authSecret: 'sasl' },
    },
    workloads: {
      defaults: { maxScale: 2, resources: { limits: { cpu: 2 } } },
      functions: { ledger: { minScale: 1, resources: { limits: { memory: '4Gi' } } } },
    },
    networkPolicies: { enabled: false },
  });

  it('sends the bridge to a Kafka Broker', () => {
    const { metadata, spec } = one('Broker');
    expect(metadata.annotations['eventing.knative.dev/broker.class']).toBe('Kafka');
    expect(one('ConfigMap', spec.config.name).data).toEqual({
      'bootstrap.servers': 'a:9092,b:9092',
      'default.topic.partitions': '10',
      'default.topic.replication.factor': '3',
      'auth.secret.ref.name': 'sasl',
    });
    expect(bridge.template.spec.containers[0].env).toContainEqual({
      name: 'K_SINK',
      value: expect.stringMatching(/^http:\/\/kafka-broker-ingress\..*\/switchyard$/),
    });
  });

  it("merges a function's sizing over the defaults, and keeps one observer", () => {
    expect(template('ledger').spec).toMatchObject({
      imagePullSecrets: [{ name: 'pull' }],
      containers: [{ image, resources: { limits: { cpu: '2', memory: '4Gi' } } }],
    });
    expect(scale('ledger')).toEqual(['1', '2', '900s']);
    expect(scale('observe')).toEqual(['1', '1', '0s']);
    expect(all('NetworkPolicy')).toEqual([]);
  });
});

const sized = (defaults: object) => ({ image, workloads: { defaults } });
const overridden = (functions: object) => ({ image, workloads: { functions } });

test.each([
  [{}, 'image: is missing; build one with switchyard image'],
  [{ image: '' }, 'image: give an image reference'],
  [{ image: 'https://registry.example.com/yard' }, 'image: give an image reference'],
  [{ image: 'example.com/y:1' }, 'image: give an image reference'],
  [{ image: 'example.com/Yard:1' }, 'image: give an image reference'],
  [{ image: 'example.com/yard@sha256:abc' }, 'image: give an image reference'],
  [{ image, broker: { class: 'kafka' } }, 'must be one of: MTChannelBasedBroker, Kafka'],
  [{ image, broker: { class: 'Kafka' } }, 'set broker.kafka.bootstrapServers'],
  [{ image, broker: { kafka: { bootstrapServers: ['a:1'] } } }, 'set broker.class to Kafka'],
  [sized({ resources: { limits: { memory: '512m' } } }), 'give a size, such as 256Mi'],
  [sized({ resources: { requests: { memory: '2Gi' } } }), '2Gi is over the limit 1Gi'],
  [sized({ resources: { limits: { cpu: 0.01 } } }), '50m is over the limit 0.01'],
  [sized({ minScale: 3, maxScale: 2 }), 'workloads.defaults: minScale 3 is over maxScale 2'],
  [sized({ scaleDownDelaySeconds: 3601 }), 'must be at most 3600'],
  [overridden({ legder: {} }), 'workloads.functions.legder: no such function'],
  [overridden({ ledger: { maxscale: 2 } }), 'did you mean maxScale?'],
  [overridden({ observe: { maxScale: 2 } }), 'set only its resources and replicas'],
  [overridden({ ledger: { replicas: 2 } }), 'only observe has replicas'],
])('synth refuses %j', (config, message) => {
  expect(() => parseDeployment(config, 'the test')).toThrow(message);
});
