import { distance } from 'fastest-levenshtein';
import { readFileSync, statSync } from 'node:fs';
import { parseAllDocuments } from 'yaml';
import { z } from 'zod';
import { describeIssues } from '../../../shared/validation/issues.ts';
import { invalidCombinations } from './combinations.ts';
import { resolveInstallation, type Installation } from './installation.ts';
import { configSchema } from './schema.ts';

export const DEFAULT_CONFIG_FILE = 'switchyard.yaml';

const MAX_CONFIG_BYTES = 1024 * 1024;

/** Top-level keys of Cisco Virtual Kubelet's Helm values that mean nothing here. */
const HELM_ONLY_KEYS = ['aggregator', 'controller', 'rbac', 'serviceAccount'];
const HELM_NAME_KEYS = ['nameOverride', 'fullnameOverride'];

export class ConfigError extends Error {
  override readonly name = 'ConfigError';

  constructor(source: string, problems: readonly string[]) {
    super(`${source} cannot be used:\n${problems.map((problem) => `  ${problem}`).join('\n')}`);
  }
}

/** The YAML of a configuration file, unchecked. */
export function readConfigFile(path: string): unknown {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new ConfigError(path, ['there is no such file; check the path']);
  if (stats.size > MAX_CONFIG_BYTES)
    throw new ConfigError(path, [`it is larger than ${MAX_CONFIG_BYTES} bytes; check the path`]);

  const text = readText(path);
  if (/^```/m.test(text))
    throw new ConfigError(path, [
      'it holds a Markdown fence; remove the lines that start with ```',
    ]);
  const documents = parseAllDocuments(text, { merge: true });
  const errors = documents.flatMap((document) =>
    document.errors.map(({ message }) => message.split('\n')[0]?.replace(/:$/, '') ?? ''),
  );
  if (errors.length > 0) throw new ConfigError(path, errors.slice(0, 5));
  try {
    const values = documents
      .map((document) => document.toJS() as unknown)
      .filter((value) => value !== null);
    if (values.length <= 1) return withoutNulls(values[0] ?? {});
  } catch (error) {
    throw new ConfigError(path, [(error as Error).message]);
  }
  throw new ConfigError(path, ['it holds several YAML documents; merge them into one']);
}

/** Windows PowerShell redirects output as UTF-16. */
function readText(path: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw new ConfigError(path, [`it cannot be read (${(error as Error).message})`]);
  }
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  const text = new TextDecoder(encoding ?? 'utf-8').decode(bytes);
  // The parser takes a lone CR, and a no-break space pasted from a web page, for part of a word.
  return text.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
}

/** A key whose lines are all commented out is null in YAML, and means the default. */
function withoutNulls(value: unknown): unknown {
  if (value === null || typeof value !== 'object' || Array.isArray(value)) return value;
  const entries = Object.entries(value).filter(([key, item]) => item !== null || key.includes('/'));
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutNulls(item)]));
}

export function parseConfig(input: unknown, source: string): Installation {
  const result = configSchema.safeParse(input);
  if (!result.success) throw new ConfigError(source, describeIssues(result.error, suggestKey));
  const installation = resolveInstallation(result.data);
  const problems = invalidCombinations(installation);
  if (problems.length > 0) throw new ConfigError(source, problems);
  return installation;
}

/** Reads and checks a configuration file. */
export function loadInstallation(path: string): Installation {
  return parseConfig(readConfigFile(path), path);
}

function suggestKey(path: PropertyKey[], key: string): string {
  if (path.length === 0 && HELM_NAME_KEYS.includes(key)) return 'set name instead';
  if (path.length === 0 && HELM_ONLY_KEYS.includes(key))
    return 'of a Helm values file, only topology and gnoi carry over, so remove it';
  let schema: z.core.JSONSchema._JSONSchema | undefined = z.toJSONSchema(configSchema, {
    io: 'input',
    unrepresentable: 'any',
  });
  for (const part of path) {
    const parent: z.core.JSONSchema.JSONSchema = typeof schema === 'object' ? schema : {};
    schema =
      typeof part === 'number' ? [parent.items].flat()[0] : parent.properties?.[String(part)];
  }
  const known = Object.keys((typeof schema === 'object' && schema.properties) || {});
  const gap = (name: string): number => distance(name.toLowerCase(), key.toLowerCase());
  const [likely] = known
    .filter((name) => gap(name) <= Math.min(3, name.length / 2))
    .sort((a, b) => gap(a) - gap(b));
  return likely ? `did you mean ${likely}?` : `remove it, or use one of: ${known.join(', ')}`;
}
