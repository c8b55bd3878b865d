import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { decodeText } from '../../../shared/validation/text.ts';
import { readYaml, YamlError } from '../../../shared/validation/yaml.ts';

const MAX_CONFIG_BYTES = 1024 * 1024;
const MOST_PROBLEMS_SHOWN = 50;

export class ConfigError extends Error {
  override readonly name = 'ConfigError';

  constructor(source: string, problems: readonly string[]) {
    const shown = problems.slice(0, MOST_PROBLEMS_SHOWN);
    if (problems.length > shown.length) shown.push(`and ${problems.length - shown.length} more`);
    super(`${source} cannot be used:\n${shown.map((problem) => `  ${problem}`).join('\n')}`);
  }
}

/** The documents of a YAML or JSON file as people save it. `-` is standard input. */
export function readYamlDocuments(path: string): unknown[] {
  const stats = path === '-' ? undefined : statSync(path, { throwIfNoEntry: false });
  if (path !== '-' && !stats?.isFile())
    throw new ConfigError(path, ['there is no such file; check the path']);

  const text = readText(path);
  if (/^```/m.test(text))
    throw new ConfigError(path, [
      'it holds a Markdown fence; remove the lines that start with ```',
    ]);
  try {
    return [...readYaml(text)].map(({ value }) => value).filter((value) => value !== null);
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    const { detail, message, position } = error;
    const place = `line ${position.line}, column ${position.col}`;
    throw new ConfigError(path, [detail ? `${detail} at ${place}` : `${place}: ${message}`]);
  }
}

/** A pipe has no size to ask for, so one byte more than the limit is read. */
function readStart(path: string): Buffer {
  const file = path === '-' ? 0 : openSync(path, 'r');
  try {
    const bytes = Buffer.allocUnsafe(MAX_CONFIG_BYTES + 1);
    for (let size = 0; ;) {
      const count = readSync(file, bytes, size, bytes.length - size, null);
      if (count === 0) return bytes.subarray(0, size);
      size += count;
    }
  } finally {
    if (path !== '-') closeSync(file);
  }
}

function readText(path: string): string {
  let bytes: Buffer;
  try {
    bytes = readStart(path);
  } catch (error) {
    throw new ConfigError(path, [`it cannot be read (${(error as Error).message})`]);
  }
  if (bytes.length > MAX_CONFIG_BYTES)
    throw new ConfigError(path, [`it is larger than ${MAX_CONFIG_BYTES} bytes; check the path`]);
  const text = decodeText(bytes);
  // The parser takes a lone CR, and a no-break space pasted from a web page, for part of a word.
  return text.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
}
