import { distance } from 'fastest-levenshtein';
import { readFileSync, statSync } from 'node:fs';
import { parseAllDocuments } from 'yaml';
import { z } from 'zod';
import { describeIssues } from '../../../shared/validation/issues.ts';
import { invalidCombinations } from './combinations.ts';
import { resolveInstallation, type Installation } from './installation.ts';
import { configSchema } from './schema.ts';

const MAX_CONFIG_BYTES = 1024 * 1024;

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

  const documents = parseAllDocuments(decode(readFileSync(path)), { merge: true });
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
function decode(bytes: Buffer): string {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  return new TextDecoder(encoding ?? 'utf-8').decode(bytes);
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

function suggestKey(path: PropertyKey[], key: string): string {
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
  const likely = known.find(
    (name) => distance(name.toLowerCase(), key.toLowerCase()) <= Math.min(3, name.length / 3),
  );
  return likely ? `did you mean ${likely}?` : `remove it, or use one of: ${known.join(', ')}`;
}
