import * as z from 'zod';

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
  // A message that does not begin like zod's own was written for the field, and says more.
  if (issue.code === 'invalid_value' && issue.message.startsWith('Invalid'))
    return `must be one of: ${issue.values.map(String).join(', ')}`;
  if (issue.code === 'too_big' && issue.message.startsWith('Too big'))
    return `use at most ${issue.maximum} ${issue.origin === 'string' ? 'characters' : 'entries'}`;
  if (issue.code === 'too_small' && issue.message.startsWith('Too small') && issue.minimum === 1)
    return 'must not be empty';
  if (issue.code === 'invalid_key') return issue.issues.map(explain).join(', ');
  if (issue.code === 'invalid_type') return explainType(issue);
  return issue.message.replace(/^Invalid input: /, '');
}

const TYPE_FIXES: Record<string, string | undefined> = {
  boolean: 'must be true or false, without quotes',
  int: 'must be a whole number, without quotes',
  number: 'must be a whole number, without quotes',
  array: 'must be a list; write it as [a, b]',
  object: 'must hold keys and values; check the indentation',
  record: 'must hold keys and values; check the indentation',
  string: 'must be one piece of text',
};

function explainType({ expected, message }: z.core.$ZodIssueInvalidType): string {
  if (!message.startsWith('Invalid')) return message;
  if (/(undefined|null)$/.test(message)) return 'is required; give it a value';
  if (expected === 'string' && /(number|boolean)$/.test(message))
    return 'must be text; put it in quotes';
  return TYPE_FIXES[expected] ?? message;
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

/** As the schema's own, which overflows the stack when it has some 100,000 issues to report. */
export function safeParse<T>(schema: z.ZodType<T>, input: unknown): z.ZodSafeParseResult<T> {
  try {
    return schema.safeParse(input);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const message = 'has too many mistakes to list; check that it is the right one';
    const refusal = new z.ZodError([{ code: 'custom', path: [], message }]) as z.ZodError<T>;
    return { success: false, error: refusal };
  }
}

export type Parsed<T> = { value: T; problem?: undefined } | { value?: undefined; problem: string };

export function parseJson<T>(schema: z.ZodType<T>, text: string): Parsed<T> {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    return { problem: `not JSON (${(error as Error).message.slice(0, 200)})` };
  }
  const result = safeParse(schema, json);
  return result.success
    ? { value: result.data }
    : { problem: describeIssues(result.error).slice(0, 5).join('; ').slice(0, 1000) };
}
