import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { switchyardApp } from './app.ts';
import { parseConfig } from './config/load.ts';

const ON = { modules: { onboarding: { enabled: true } } };

function synthesize(config: object) {
  const dir = mkdtempSync(join(tmpdir(), 'switchyard-synth-'));
  switchyardApp(parseConfig(config, 'the test'), dir).synth();
  const texts = readdirSync(dir).map((name) => readFileSync(join(dir, name), 'utf8'));
  rmSync(dir, { recursive: true });
  return texts;
}

it('adds no CRD, role, watch or function while the module is off', () => {
  expect(synthesize({}).join()).not.toMatch(/ironcore|name: switchyard-(ztp|enroll|onboarding)/);
});

it('makes ztp alone public', () => {
  const services = parseAllDocuments(synthesize(ON).find((text) => text.includes('kind: Broker'))!)
    .map((document) => document.toJS())
    .filter(({ apiVersion }) => apiVersion === 'serving.knative.dev/v1');
  const open = services.filter(
    ({ metadata }) => !metadata.labels['networking.knative.dev/visibility'],
  );
  expect(open.map(({ metadata }) => metadata.name)).toEqual(['switchyard-ztp']);
});

it('needs the network account', () => {
  const topology = { workerAccounts: { networkManagement: { accessMode: 'disabled' } } };
  expect(() => parseConfig({ ...ON, topology }, 'the test')).toThrow('modules.onboarding: needs');
});
