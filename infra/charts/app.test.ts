import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { FUNCTIONS } from '../../functions/index.ts';
import { ANNOTATION } from '../../shared/resources/names.ts';
import { POLICY_KEY, policySchema } from '../../shared/resources/policy.ts';
import { activeIn } from '../../shared/runtime/modules.ts';
import { switchyardApp } from './app.ts';
import { parseConfig } from './config/load.ts';

const CONFIG = {
  name: 'twenty-letters-yards',
  image: 'registry.example.com/switchyard:1',
  deviceNamespaces: ['east', `west-${'x'.repeat(58)}`],
  leaseNamespace: 'leases',
  gnoi: { enableSoftwareUpgrade: true },
  topology: {
    workerAccounts: { networkManagement: { accessMode: 'readWrite' } },
    policy: { namespace: 'rules' },
  },
};
const installation = parseConfig(CONFIG, 'the test');
const { settings } = installation;

const dir = mkdtempSync(join(tmpdir(), 'switchyard-synth-'));
afterAll(() => rmSync(dir, { recursive: true }));

function filesOf(outdir: string) {
  const names = readdirSync(join(dir, outdir)).sort();
  return names.map((name) => readFileSync(join(dir, outdir, name), 'utf8'));
}

function synthInProcess(config: object, outdir: string) {
  writeFileSync(join(dir, 'given.yaml'), JSON.stringify(config));
  const env = {
    ...process.env,
    SWITCHYARD_CONFIG: join(dir, 'given.yaml'),
    CDK8S_OUTDIR: join(dir, outdir),
  };
  return spawnSync('node', ['--import', 'tsx', 'infra/charts/main.ts'], { env, encoding: 'utf8' });
}

switchyardApp(installation, join(dir, 'dist')).synth();
const objects = filesOf('dist').flatMap((text) =>
  parseAllDocuments(text).map((document) => document.toJS()),
);
const ofKind = (...kinds: string[]) => objects.filter(({ kind }) => kinds.includes(kind));
const find = (kind: string, { name, namespace }: { name: string; namespace?: string }) =>
  ofKind(kind).find(({ metadata }) => metadata.name === name && metadata.namespace === namespace);
const services = ofKind('Service');
const pods = [
  ...ofKind('Service', 'Deployment').map(({ metadata, spec }) => ({
    metadata,
    ...spec.template.spec,
  })),
  ...ofKind('JobSink').map(({ metadata, spec }) => ({ metadata, ...spec.job.spec.template.spec })),
];

describe('synth', () => {
  it('writes the same bytes in another process', () => {
    expect(synthInProcess(CONFIG, 'again')).toMatchObject({ status: 0 });
    expect(filesOf('again')).toEqual(filesOf('dist'));
  });

  it('fails on a wrong file with the key and the fix, and no stack trace', () => {
    const { status, stderr } = synthInProcess({ nmae: 'x', gnoi: { port: 0 } }, 'wrong');
    expect(status).toBe(1);
    expect(stderr).toContain('gnoi.port: must be at least 1');
    expect(stderr).toContain('nmae: unknown key; did you mean name?');
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});

describe('the order of the files', () => {
  it('puts each namespace before its contents', () => {
    const created = new Set([undefined, 'kube-node-lease']);
    for (const { kind, metadata } of objects) {
      expect(created).toContain(metadata.namespace);
      if (kind === 'Namespace') created.add(metadata.name);
    }
  });

  it('needs no wait, since nothing in them is of a kind that they define', () => {
    const defined = ofKind('CustomResourceDefinition').map(({ spec }) => spec.names.kind);
    expect(defined).toContain('CiscoDevice');
    expect(ofKind(...defined)).toEqual([]);
  });

  it('names no object twice', () => {
    const keys = objects.map(
      ({ kind, metadata }) => `${kind} ${metadata.namespace} ${metadata.name}`,
    );
    expect(new Set(keys).size).toBe(keys.length);
  });
});

describe('empty values', () => {
  const versions = ofKind('CustomResourceDefinition').map(({ spec }) => spec.versions[0]);
  const [device, rollout] = versions.map(({ schema }) => schema.openAPIV3Schema.properties.spec);

  it('survive as {} and []', () => {
    for (const { subresources } of versions) expect(subresources).toEqual({ status: {} });
    expect(rollout.properties.recoveries.default).toEqual([]);
  });

  it('survive as 0, false and ""', () => {
    expect(device.properties.maxPods.minimum).toBe(0);
    expect(rollout.properties.plan.properties.targets.properties.allowAll.default).toBe(false);
    expect(ofKind('JobSink')[0].spec.job.spec.backoffLimit).toBe(0);
    for (const pod of pods) expect(pod.enableServiceLinks).toBe(false);
    expect(ofKind('Role').flatMap(({ rules }) => rules)).toContainEqual(
      expect.objectContaining({ apiGroups: [''] }),
    );
  });
});

describe('what functions write at run time is left out', () => {
  it('of the policy and the ledger', () => {
    const policy = find('ConfigMap', settings.policy);
    expect(policySchema.parse(JSON.parse(policy.data[POLICY_KEY]))).toEqual(installation.policy);
    expect(Object.keys(policy.metadata.annotations)).not.toContain(ANNOTATION.ledgerUid);
    expect(find('ConfigMap', settings.ledger)).not.toHaveProperty('data');
    expect(find('ConfigMap', settings.checkpoint)).not.toHaveProperty('data');
  });

  it('of the bindings, which name no worker', () => {
    const subjects = ofKind('RoleBinding', 'ClusterRoleBinding').flatMap((each) => each.subjects);
    expect(new Set(subjects.map(({ namespace }) => namespace))).toEqual(
      new Set([settings.systemNamespace]),
    );
  });
});

describe('the workloads', () => {
  it('are one for each system function, and one for each worker in each device namespace', () => {
    for (const { name, duty, workload } of activeIn(settings, FUNCTIONS)) {
      const homes = ofKind(workload === 'job' ? 'JobSink' : 'Service')
        .filter(({ metadata }) => metadata.name === `${settings.name}-${name}`)
        .map(({ metadata }) => metadata.namespace);
      expect(homes).toEqual(duty ? settings.deviceNamespaces : [settings.systemNamespace]);
    }
  });

  it('run under accounts that exist, with roles that hold no wildcard', () => {
    for (const { metadata, serviceAccountName: name } of pods)
      expect(find('ServiceAccount', { namespace: metadata.namespace, name })).toBeDefined();
    for (const { rules } of ofKind('Role', 'ClusterRole'))
      expect(JSON.stringify(rules)).not.toContain('"*"');
  });

  it('meet the restricted Pod Security level', () => {
    for (const { securityContext } of pods.flatMap(({ containers }) => containers)) {
      expect(securityContext).toMatchObject({
        runAsNonRoot: true,
        allowPrivilegeEscalation: false,
        capabilities: { drop: ['ALL'] },
        seccompProfile: { type: 'RuntimeDefault' },
      });
    }
  });

  it('have Triggers with short names and subscribers that exist', () => {
    expect(ofKind('Trigger').length).toBeGreaterThan(activeIn(settings, FUNCTIONS).length);
    for (const { metadata, spec } of ofKind('Trigger')) {
      expect(metadata.name).toMatch(/^[a-z][a-z0-9-]{0,61}[a-z0-9]$/);
      expect(find(spec.subscriber.ref.kind, spec.subscriber.ref)).toBeDefined();
      expect(find('Broker', { namespace: metadata.namespace, name: spec.broker })).toBeDefined();
    }
  });
});

describe.each(services.map((service) => [service.metadata.name, service]))(
  'the Service %s',
  (name, { metadata, spec: { template } }) => {
    const { containers, volumes } = template.spec;
    const [container] = containers;
    const beyond = (object: object, ...known: string[]) =>
      Object.keys(object).filter((key) => !known.includes(key));

    it('uses no field that Knative refuses or hides behind a flag', () => {
      const podFields = ['containers', 'volumes', 'serviceAccountName', 'enableServiceLinks'];
      expect(beyond(template.spec, ...podFields, 'imagePullSecrets', 'timeoutSeconds')).toEqual([]);
      const fields = ['name', 'image', 'command', 'env', 'resources', 'securityContext'];
      expect(
        beyond(container, ...fields, 'volumeMounts', 'readinessProbe', 'livenessProbe'),
      ).toEqual([]);
      expect(container.securityContext.capabilities).not.toHaveProperty('add');
      for (const variable of container.env) {
        expect(beyond(variable, 'name', 'value')).toEqual([]);
        expect(variable.name).not.toMatch(/^(PORT|K_SERVICE|K_CONFIGURATION|K_REVISION)$/);
      }
      for (const volume of volumes) {
        expect(beyond(volume, 'name', 'projected', 'secret', 'configMap', 'emptyDir')).toEqual([]);
        expect(container.volumeMounts).toContainEqual(
          expect.objectContaining({ name: volume.name }),
        );
      }
    });

    it('is private, and scales by annotations on its template', () => {
      expect(metadata.labels['networking.knative.dev/visibility']).toBe('cluster-local');
      expect(JSON.stringify(metadata)).not.toContain('autoscaling.knative.dev');
      expect(template.metadata.annotations['autoscaling.knative.dev/min-scale']).toBe(
        name.endsWith('-observe') ? '1' : '0',
      );
    });
  },
);
