import { readFileSync, statSync } from 'node:fs';
import { parseAllDocuments } from 'yaml';
import { decodeText } from '../../../shared/validation/text.ts';

const MAX_CONFIG_BYTES = 1024 * 1024;

export class ConfigError extends Error {
  override readonly name = 'ConfigError';

  constructor(source: string, problems: readonly string[]) {
    super(`${source} cannot be used:\n${problems.map((problem) => `  ${problem}`).join('\n')}`);
  }
}

/** The documents of a YAML or JSON file as people save it. `-` is standard input. */
export function readYamlDocuments(path: string): unknown[] {
  const stats = path === '-' ? undefined : statSync(path, { throwIfNoEntry: false });
  if (path !== '-' && !stats?.isFile())
    throw new ConfigError(path, ['there is no such file; check the path']);
  if (stats && stats.size > MAX_CONFIG_BYTES)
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
    return documents
      .map((document) => document.toJS() as unknown)
      .filter((value) => value !== null);
  } catch (error) {
    throw new ConfigError(path, [(error as Error).message]);
  }
}

function readText(path: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path === '-' ? process.stdin.fd : path);
  } catch (error) {
    throw new ConfigError(path, [`it cannot be read (${(error as Error).message})`]);
  }
  const text = decodeText(bytes);
  // The parser takes a lone CR, and a no-break space pasted from a web page, for part of a word.
  return text.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
}
