import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { policySchema } from '../../../shared/resources/policy.ts';
import { loadInstallation } from './load.ts';

const dir = mkdtempSync(join(tmpdir(), 'switchyard-config-'));
afterAll(() => rmSync(dir, { recursive: true }));

function load(content: string | Buffer) {
  writeFileSync(join(dir, 'given.yaml'), content);
  return loadInstallation(join(dir, 'given.yaml'));
}

const policy = (rules: string) => `topology: {policy: {${rules}}}`;
const drain = (rules: string) => policy(`workloadDrain: {enabled: true, ${rules}}`);
const appAccount = (name: string) =>
  `topology: {workerAccounts: {appHosting: {serviceAccountName: ${name}}}}`;

test('the committed file spells out the defaults, under which no switch can be changed', () => {
  const committed = load(readFileSync('switchyard.yaml'));
  expect(committed).toEqual(load(''));
  expect(committed.settings).toMatchObject({
    upgradesEnabled: false,
    networkManagement: { accessMode: 'readOnly' },
  });
});

test('the topology and gnoi keys of a Helm values file carry over', () => {
  const { settings, policy } = load(`
gnoi: {insecure: false, port: "", disabled: false, enableSoftwareUpgrade: true, enableWriteClass: false}
topology:
  enabled: true
  workerAccounts:
    appHosting: {serviceAccountName: "", accessMode: readWrite}
    networkManagement: {serviceAccountName: netops, accessMode: readWrite}
  policy:
    namespace: ""
    name: ""
    fleetSelector:
      matchLabels: {topology.cisco.vk/managed: "true"}
      matchExpressions: []
    globalMaxUnavailable: 3
    workloadDrain: {enabled: false, allowedNamespaces: []}
  ledger: {name: ""}
`);
  expect(settings).toMatchObject({
    policy: { namespace: 'switchyard-system', name: 'switchyard-topology-policy' },
    ledger: { name: 'switchyard-topology-ledger' },
    appHosting: { name: 'switchyard-app-hosting' },
    networkManagement: { name: 'netops' },
    gnoi: { port: undefined },
    upgradesEnabled: true,
  });
  expect(policySchema.parse(policy).globalMaxUnavailable).toBe(3);
  expect(policy).not.toHaveProperty('workloadDrain');
});

test('a port may be quoted, as Helm values have it', () => {
  expect(load('gnoi: {port: "9339"}').settings.gnoi.port).toBe(9339);
});

const SAMPLE = '# Ours.\nname: yard\ngnoi:\n  # port: 1\n';
test.each([
  ['a byte order mark', `\uFEFF${SAMPLE}`],
  ['CRLF', SAMPLE.replaceAll('\n', '\r\n')],
  ['CR', SAMPLE.replaceAll('\n', '\r')],
  ['no-break spaces', SAMPLE.replaceAll(' ', '\u00a0')],
  ['UTF-16', Buffer.from(`\uFEFF${SAMPLE}`, 'utf16le')],
  ['document markers', `---\n${SAMPLE}---\n`],
])('a file with %s is read', (_what, content) => {
  expect(load(content).settings.name).toBe('yard');
});

test.each([
  ['deviceNamespace: [a]', 'deviceNamespace: unknown key; did you mean deviceNamespaces?'],
  [policy('globalMaxUnavailible: 2'), 'did you mean globalMaxUnavailable?'],
  ['topology: {ledger: {size: 2}}', 'topology.ledger.size: unknown key; remove it, or use one of'],
  ['rbac: {profile: strict}', 'rbac: unknown key; of a Helm values file, only topology and gnoi'],
  ['fullnameOverride: cvk', 'fullnameOverride: unknown key; set name instead'],
  ['deviceNamespaces: edge', 'deviceNamespaces: must be a list'],
  ['deviceNamespaces: [Edge]', 'deviceNamespaces[0]: use lowercase letters'],
  ['gnoi: true', 'gnoi: must hold keys and values'],
  ['gnoi: {insecure: yes}', 'gnoi.insecure: must be true or false'],
  ['gnoi: {port: 70000}', 'gnoi.port: must be at most 65535'],
  ['gnoi: {enableWriteClass: true}', 'no operational actions; set it to false'],
  ['topology: {enabled: false}', 'topology.enabled: Switchyard has no unmanaged mode'],
  ['name: a\nname: b', 'Map keys must be unique at line 2'],
  ['name: a\n---\nname: b', 'several YAML documents'],
  ['```yaml\nname: a\n```', 'Markdown fence; remove'],
  ['- name', 'the document: must hold keys and values'],
  [
    'topology: {workerAccounts: {appHosting: {accessMode: rw}}}',
    'accessMode: must be one of: disabled, readOnly, readWrite',
  ],
  [policy('fleetSelector: {}'), 'fleetSelector: must not be empty'],
  [policy('fleetSelector: {matchLabels: {app: x}}'), 'use only topology.cisco.vk/ keys'],
  [policy('fleetSelector: {matchLabels: {topology.cisco.vk/managed: true}}'), 'put it in quotes'],
  [policy('requiredTopologyKeys: []'), 'requiredTopologyKeys: must not be empty'],
  [policy('requiredTopologyKeys: [rack]'), 'requiredTopologyKeys[0]: use region, zone'],
  [policy('projectedTopologyKeys: [operations.cisco.vk/x]'), 'keys can be projected'],
  [policy('projectedTopologyKeys: [topology.cisco.vk/site]'), 'add it to requiredTopologyKeys'],
  [policy('domainMaxUnavailable: {topology.cisco.vk/site: 1}'), 'add it to requiredTopologyKeys'],
  [policy('domainMaxUnavailable: {}'), 'give a limit for at least one required key'],
  [policy('globalMaxUnavailable: 0'), 'globalMaxUnavailable: must be at least 1'],
])('%j is refused: %s', (content, message) => {
  expect(() => load(content)).toThrow(message);
});

test.each([
  ['gnoi: {enableSoftwareUpgrade: true}', 'networkManagement.accessMode: readWrite; set that'],
  ['gnoi: {enableSoftwareUpgrade: true, disabled: true}', 'cannot work with gnoi.disabled'],
  [appAccount('switchyard-network-management'), 'is also topology.workerAccounts.appHosting'],
  [appAccount('switchyard-ledger'), 'is the account of ledger; choose another name'],
  [appAccount('switchyard-bridge'), 'is the account of bridge'],
  [appAccount('cisco-virtual-kubelet'), 'is the legacy shared account'],
  [appAccount('default'), 'is the account of every Pod that names none'],
  [appAccount('switchyard'), '"switchyard" is also name'],
  [appAccount('switchyard-topology-policy'), 'is also topology.policy.name'],
  ['systemNamespace: switchyard', 'systemNamespace: "switchyard" is also name'],
  [policy('namespace: rules, name: rules'), '"rules" is also topology.policy.namespace'],
  [
    policy('name: switchyard-topology-ledger'),
    'topology.ledger.name: "switchyard-topology-ledger"',
  ],
  [policy('name: switchyard-fact-checkpoint'), 'is the checkpoint of facts'],
  ['systemNamespace: kube-system', 'systemNamespace: kube-system is a system namespace'],
  ['deviceNamespaces: [switchyard-system]', 'deviceNamespaces: switchyard-system is a system'],
  ['deviceNamespaces: [knative-serving]', 'deviceNamespaces: knative-serving is a system'],
  ['leaseNamespace: kube-node-lease', 'leaseNamespace: kube-node-lease is a system'],
  ['appNamespaces: [kube-system]', 'appNamespaces: kube-system is a system'],
  ['appNamespaces: [switchyard-devices]', 'appNamespaces: switchyard-devices is for devices'],
  [drain(''), 'allowedNamespaces: name at least one namespace'],
  [drain('allowedNamespaces: [a, a]'), 'allowedNamespaces: list each namespace once'],
  [drain('allowedNamespaces: [kube-system]'), 'kube-system is a system namespace; remove it'],
  [
    drain('allowedNamespaces: [a], maxTimeoutSeconds: 300, maxTerminationGraceSeconds: 181'),
    'maxTimeoutSeconds: must be at least 301',
  ],
])('the combination %j is refused: %s', (content, message) => {
  expect(() => load(content)).toThrow(message);
});

test('a drain whose timeout just covers its grace is accepted', () => {
  const rules = 'allowedNamespaces: [a], maxTimeoutSeconds: 300, maxTerminationGraceSeconds: 180';
  expect(load(drain(rules)).policy.workloadDrain).toMatchObject({ enabled: true });
});

test('a missing or huge file is refused by name', () => {
  expect(() => loadInstallation(join(dir, 'absent.yaml'))).toThrow(/absent\.yaml[^]*no such file/);
  expect(() => load('#'.repeat(2 ** 20 + 1))).toThrow('larger than');
});
