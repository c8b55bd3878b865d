import type { z } from 'zod';

type Issue = z.core.$ZodIssue;

export function formatPath(path: readonly PropertyKey[]): string {
  return path
    .map((part) => (typeof part === 'number' ? `[${part}]` : `.${String(part)}`))
    .join('')
    .replace(/^\./, '');
}

function explain(issue: Issue): string {
  if (issue.code === 'too_small' && issue.origin === 'number')
    return `must be at least ${issue.minimum}`;
  if (issue.code === 'too_big' && issue.origin === 'number')
    return `must be at most ${issue.maximum}`;
  if (issue.code === 'invalid_value')
    return `must be one of: ${issue.values.map(String).join(', ')}`;
  if (issue.code === 'invalid_key') return issue.issues.map(explain).join(', ');
  if (issue.code === 'invalid_type') {
    if (issue.message.endsWith('undefined')) return 'is required; add it';
    if (issue.expected === 'string' && /(number|boolean)$/.test(issue.message))
      return 'must be text; put it in quotes';
    if (issue.expected === 'boolean') return 'must be true or false, without quotes';
    if (issue.expected === 'int' || issue.expected === 'number')
      return 'must be a whole number, without quotes';
  }
  return issue.message.replace(/^Invalid input: /, '');
}

/** One line for each mistake, naming the key and the fix. */
export function describeIssues(
  error: z.ZodError,
  suggest?: (path: PropertyKey[], key: string) => string,
): string[] {
  return error.issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map(
          (key) =>
            `${formatPath([...issue.path, key])}: unknown key; ${suggest?.(issue.path, key) ?? 'remove it'}`,
        )
      : `${formatPath(issue.path) || 'the document'}: ${explain(issue)}`,
  );
}

export type Parsed<T> = { value: T; problem?: undefined } | { value?: undefined; problem: string };

export function parseJson<T>(schema: z.ZodType<T>, text: string): Parsed<T> {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    return { problem: `not JSON (${(error as Error).message.slice(0, 200)})` };
  }
  const result = schema.safeParse(json);
  return result.success
    ? { value: result.data }
    : { problem: describeIssues(result.error).slice(0, 5).join('; ').slice(0, 1000) };
}
