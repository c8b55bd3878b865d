import { Option } from 'commander';

export type DataFormat = 'json' | 'yaml';

export interface OutputOptions {
  readonly output?: DataFormat;
}

export function outputOption(...others: string[]): Option {
  return new Option('-o, --output <format>', 'the format').choices([...others, 'json', 'yaml']);
}

/** Both formats let DEL and the C1 controls through, and a terminal obeys some of them. */
function withoutControls(data: string): string {
  return data.replace(
    /[\u007f-\u009f]/g,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

async function yamlWriter(): Promise<(value: unknown) => string> {
  const { stringify } = await import('yaml');
  // Under 1.1, which kubectl and Python read, a bare `no` or `0123` would not stay text.
  const options = { aliasDuplicateObjects: false, lineWidth: 0, version: '1.1' } as const;
  return (value) => withoutControls(stringify(value, options)).trimEnd();
}

export async function formatData(value: unknown, format: DataFormat): Promise<string> {
  if (format === 'yaml') return (await yamlWriter())(value);
  return withoutControls(JSON.stringify(value, undefined, 2));
}

/** For output with no end: one line of JSON, or one YAML document, for each value. */
export async function streamData(format: DataFormat): Promise<(value: unknown) => string> {
  if (format === 'json') return (value) => withoutControls(JSON.stringify(value));
  const write = await yamlWriter();
  return (value) => `---\n${write(value)}`;
}

/** Prints the value as data if that was asked for, and else the text for people. */
export async function print(
  value: unknown,
  format: DataFormat | undefined,
  render: () => string,
): Promise<void> {
  console.log(format ? await formatData(value, format) : render());
}
