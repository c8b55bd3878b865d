import { LineCounter, parseAllDocuments } from 'yaml';
import { z } from 'zod';
import { valueOf } from '../templates/functions/yaml-reader.ts';
import { describeIssues } from '../validation/issues.ts';
import type { Manifest } from './delivery/delivery.ts';
import { API_VERSION } from './delivery/discovery.ts';
import { Refused } from './failures.ts';

const strings = z
  .record(z.string(), z.string())
  .nullish()
  .transform((map) => map ?? undefined);

const manifestSchema = z.looseObject({
  apiVersion: z.string().max(317).regex(API_VERSION, 'use GROUP/VERSION, or v1'),
  kind: z.string().min(1).max(63),
  metadata: z.looseObject({
    name: z.string().min(1).max(253),
    namespace: z
      .string()
      .max(63)
      .nullish()
      .transform((name) => name || undefined),
    labels: strings,
    annotations: strings,
  }),
});

/** What `kubectl get -o yaml` adds, and an apply refuses or must not set. */
const SERVER_FIELDS = [
  'uid',
  'resourceVersion',
  'managedFields',
  'creationTimestamp',
  'generation',
];

/** The objects in YAML or JSON text. No message quotes the text, which may be a Secret's. */
export function parseManifests(text: string, source: string): Manifest[] {
  const lineCounter = new LineCounter();
  const documents = parseAllDocuments(text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'), {
    lineCounter,
    schema: 'failsafe',
    merge: true,
    prettyErrors: false,
    logLevel: 'silent',
  });
  const broken = (offset: number, what: string): Refused =>
    new Refused('BadContent', `${source}, line ${lineCounter.linePos(offset).line}: ${what}.`);
  return documents.flatMap((document) => {
    const [error] = document.errors;
    if (error) {
      const what = error.code.toLowerCase().replaceAll('_', ' ');
      throw broken(
        error.pos[0],
        `broken YAML (${what}). Check its indentation and quotes, and for a Markdown fence or a no-break space`,
      );
    }
    const start = document.contents?.range[0] ?? 0;
    let value: unknown;
    try {
      // Through JSON, which refuses an alias that holds itself.
      value = JSON.parse(JSON.stringify(valueOf(document) ?? null));
    } catch {
      throw broken(start, 'a YAML alias is undefined or expands too far. Write the value out');
    }
    return itemsOf(value).map((item) => {
      const { data, error: invalid } = manifestSchema.safeParse(item);
      if (invalid)
        throw broken(start, `not a Kubernetes object (${describeIssues(invalid)[0] ?? ''})`);
      for (const field of SERVER_FIELDS) Reflect.deleteProperty(data.metadata, field);
      if (data.apiVersion !== 'v1' || data.kind !== 'Secret') return data;
      const secret = withoutStringData(data);
      if (!secret)
        throw broken(
          start,
          "a Secret's data and stringData must map keys to text. Quote the values",
        );
      return secret;
    });
  });
}

/** The server moves stringData into data, where an apply owns nothing and so removes no key. */
function withoutStringData({ stringData, ...secret }: Manifest): Manifest | undefined {
  const [plain, encoded] = [strings.safeParse(stringData), strings.safeParse(secret.data)];
  if (!plain.success || !encoded.success) return undefined;
  if (!plain.data) return secret;
  const folded = Object.entries(plain.data).map(
    ([key, text]) => [key, Buffer.from(text).toString('base64')] as const,
  );
  return { ...secret, data: { ...encoded.data, ...Object.fromEntries(folded) } };
}

function itemsOf(value: unknown): unknown[] {
  if (value === null) return [];
  if (Array.isArray(value)) return value;
  const { kind, items } = value as { kind?: unknown; items?: unknown };
  const isList = typeof kind === 'string' && kind.endsWith('List') && Array.isArray(items);
  return isList ? items : [value];
}
