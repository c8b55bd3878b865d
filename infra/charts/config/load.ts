import { distance } from 'fastest-levenshtein';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { PACKAGE_ROOT } from '../../../shared/package/root.ts';
import { describeIssues, safeParse } from '../../../shared/validation/issues.ts';
import { invalidCombinations } from './combinations.ts';
import { resolveInstallation, type Installation } from './installation.ts';
import { configSchema, type Config } from './schema.ts';
import { invalidSizing } from './sizing.ts';
import { ConfigError, readYamlDocuments } from './yaml.ts';

export { ConfigError };

export const DEFAULT_CONFIG_FILE = 'switchyard.yaml';

const LOCAL_IMAGE = 'dev.local/switchyard:dev';

/** Top-level keys of Cisco Virtual Kubelet's Helm values that mean nothing here. */
const HELM_ONLY_KEYS = ['aggregator', 'controller', 'rbac', 'serviceAccount'];
const HELM_NAME_KEYS = ['nameOverride', 'fullnameOverride'];

/** The named file, else that of the current folder, else the one that comes with the package. */
export function configFileOr(named: string | undefined): string {
  if (named || existsSync(DEFAULT_CONFIG_FILE)) return named || DEFAULT_CONFIG_FILE;
  const shipped = join(PACKAGE_ROOT, DEFAULT_CONFIG_FILE);
  console.error(
    `There is no ${DEFAULT_CONFIG_FILE} here, so ${shipped} is used. Copy it, and set its image.`,
  );
  return shipped;
}

/** The YAML of a configuration file, unchecked. */
export function readConfigFile(path: string): unknown {
  const [first = {}, ...more] = readYamlDocuments(path);
  if (more.length > 0)
    throw new ConfigError(path, ['it holds several YAML documents; merge them into one']);
  return withoutNulls(first);
}

/** A key whose lines are all commented out is null in YAML, and means the default. */
function withoutNulls(value: unknown): unknown {
  if (value === null || typeof value !== 'object' || Array.isArray(value)) return value;
  const entries = Object.entries(value).filter(([key, item]) => item !== null || key.includes('/'));
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutNulls(item)]));
}

function withImage(input: unknown): unknown {
  const isMapping = typeof input === 'object' && input !== null && !Array.isArray(input);
  return isMapping ? { image: LOCAL_IMAGE, ...input } : input;
}

function parseKeys(input: unknown, source: string): Config {
  const result = safeParse(configSchema, input);
  if (!result.success) throw new ConfigError(source, describeIssues(result.error, suggestKey));
  return result.data;
}

/** Checks each key by itself, for a configuration that is still to be filled in. */
export function checkKeys(input: unknown, source: string): void {
  parseKeys(withImage(input), source);
}

/** For the lab, and for commands that deploy nothing: the image may be left out. */
export function parseConfig(input: unknown, source: string): Installation {
  return parseDeployment(withImage(input), source);
}

/** For manifests that go to a cluster, where no default image could be pulled. */
export function parseDeployment(input: unknown, source: string): Installation {
  const installation = resolveInstallation(parseKeys(input, source));
  const problems = [...invalidCombinations(installation), ...invalidSizing(installation)];
  if (problems.length > 0) throw new ConfigError(source, problems);
  return installation;
}

/** Reads and checks a configuration file. */
export function loadInstallation(path: string): Installation {
  return parseConfig(readConfigFile(path), path);
}

let knownKeys: z.core.JSONSchema.JSONSchema | undefined;

function suggestKey(path: PropertyKey[], key: string): string {
  if (path.length === 0 && HELM_NAME_KEYS.includes(key)) return 'set name instead';
  if (path.length === 0 && HELM_ONLY_KEYS.includes(key))
    return 'of a Helm values file, only topology and gnoi carry over, so remove it';
  knownKeys ??= z.toJSONSchema(configSchema, { io: 'input', unrepresentable: 'any' });
  let schema: z.core.JSONSchema._JSONSchema | undefined = knownKeys;
  for (const part of path) {
    const parent: z.core.JSONSchema.JSONSchema = typeof schema === 'object' ? schema : {};
    schema =
      typeof part === 'number'
        ? [parent.items].flat()[0]
        : (parent.properties?.[String(part)] ?? parent.additionalProperties);
  }
  const known = Object.keys((typeof schema === 'object' && schema.properties) || {});
  const gap = (name: string): number => distance(name.toLowerCase(), key.toLowerCase());
  const [likely] = known
    .filter((name) => gap(name) <= Math.min(3, name.length / 2))
    .sort((a, b) => gap(a) - gap(b));
  return likely ? `did you mean ${likely}?` : `remove it, or use one of: ${known.join(', ')}`;
}
