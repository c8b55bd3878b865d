import { Testing } from 'cdk8s';
import { k8s } from 'cdk8s-plus-34';
import { JobSink, KnativeService } from './knative.ts';

const volumes = [{ name: 'pod', downwardApi: { items: [] } }];
const resources = { limits: { cpu: k8s.Quantity.fromString('100m') } };

test('a Service has Pod fields in their wire form, beside those that Knative adds', () => {
  const service = new KnativeService(Testing.chart(), 'service', {
    metadata: { name: 'echo' },
    spec: { template: { spec: { timeoutSeconds: 60, volumes, containers: [{ resources }] } } },
  });
  expect(service.toJson().spec.template.spec).toEqual({
    timeoutSeconds: 60,
    volumes: [{ name: 'pod', downwardAPI: { items: [] } }],
    containers: [{ resources: { limits: { cpu: '100m' } } }],
  });
});

test('a JobSink has its Job in wire form', () => {
  const containers = [{ name: 'main', resources }];
  const sink = new JobSink(Testing.chart(), 'sink', {
    metadata: { name: 'copy' },
    spec: { job: { spec: { template: { spec: { volumes, containers } } } } },
  });
  expect(sink.toJson().spec.job.spec.template.spec).toEqual({
    volumes: [{ name: 'pod', downwardAPI: { items: [] } }],
    containers: [{ name: 'main', resources: { limits: { cpu: '100m' } } }],
  });
});
