import { z } from 'zod';
import { DNS_LABEL, DNS_SUBDOMAIN, LABEL_KEY, LABEL_VALUE } from '../../shared/labels/syntax.ts';
import type { CelRule } from '../../shared/resources/fields.ts';
import { code, codeList, table } from './markdown.ts';

type Schema = z.core.JSONSchema.JSONSchema;

interface Field {
  readonly path: string;
  readonly schema: Schema;
  readonly required: boolean;
}

/** Longer patterns say less than the description and the API server's own refusal. */
const LONGEST_SHOWN_PATTERN = 32;

const PATTERN_NAMES = new Map([
  [DNS_LABEL.source, 'DNS label'],
  [DNS_SUBDOMAIN.source, 'DNS name'],
  [LABEL_KEY.source, 'label key'],
  [LABEL_VALUE.source, 'label value'],
]);

export function jsonSchemaOf(schema: z.ZodType): Schema {
  return z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
}

function asSchema(value: unknown): Schema | undefined {
  return typeof value === 'object' && value !== null && Object.keys(value).length > 0
    ? (value as Schema)
    : undefined;
}

/** Every field below a schema, each before its own fields. */
function fieldsOf(parent: Schema, path: string): Field[] {
  const [items, values] = [asSchema(parent.items), asSchema(parent.additionalProperties)];
  if (items) return fieldsOf(items, `${path}[]`);
  if (values) return fieldsOf(values, `${path}.KEY`);
  return Object.entries(parent.properties ?? {}).flatMap(([name, value]) => {
    const schema = asSchema(value) ?? {};
    const own = path ? `${path}.${name}` : name;
    const required = parent.required?.includes(name) ?? false;
    return [{ path: own, schema, required }, ...fieldsOf(schema, own)];
  });
}

function range(min: number | undefined, max: number | undefined, unit = ''): string {
  const [low, high] = [min, max].map((bound) =>
    Math.abs(bound ?? Infinity) < Number.MAX_SAFE_INTEGER ? bound : undefined,
  );
  if (high === undefined) return low === undefined ? '' : ` (at least ${low}${unit})`;
  return low === undefined ? ` (up to ${high}${unit})` : ` (${low} to ${high}${unit})`;
}

function textType({ format, pattern, minLength, maxLength }: Schema): string {
  if (format) return format === 'date-time' ? 'time' : format;
  const known = PATTERN_NAMES.get(pattern ?? '');
  if (known) return known;
  if (pattern && pattern.length <= LONGEST_SHOWN_PATTERN) return `text matching ${code(pattern)}`;
  return maxLength === undefined ? 'text' : `text${range(minLength, maxLength, ' characters')}`;
}

function typeOf(schema: Schema): string {
  if (schema.const !== undefined) return code(JSON.stringify(schema.const));
  if (schema.enum) return codeList(schema.enum.map(String));
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(' or ');
  const inner = asSchema(schema.items) ?? asSchema(schema.additionalProperties);
  switch (schema.type) {
    case 'string':
      return textType(schema);
    case 'integer':
    case 'number':
      return `${schema.type}${range(schema.minimum, schema.maximum)}`;
    case 'array':
      return `list${range(schema.minItems, schema.maxItems)} of ${typeOf(inner ?? {})}`;
    case 'object':
      return inner ? `map of ${typeOf(inner)}` : 'object';
    default:
      return schema.type === 'boolean' ? 'boolean' : 'any';
  }
}

function defaultOf({ schema, required }: Field): string {
  if (schema.default === undefined) return required ? 'required' : '';
  const text = JSON.stringify(schema.default);
  return text === '{}' ? '' : code(text);
}

export function fieldTable(schema: Schema, root = ''): string {
  return table(
    ['Field', 'Type', 'Default', 'Meaning'],
    fieldsOf(schema, root).map((field) => [
      code(field.path),
      typeOf(field.schema),
      defaultOf(field),
      field.schema.description ?? '',
    ]),
  );
}

/** The fields of one level on one line, with a `?` after each that may be absent. */
export function fieldSummary(schema: Schema): string {
  return Object.entries(schema.properties ?? {})
    .map(([name, value]) => {
      const mark = schema.required?.includes(name) ? '' : '?';
      return `${code(name + mark)} (${typeOf(asSchema(value) ?? {})})`;
    })
    .join(', ');
}

/** What the API server says when each CEL rule is broken. */
export function ruleTable(root: Schema): string {
  const fields = [{ path: '', schema: root }, ...fieldsOf(root, '')];
  const rows = fields.flatMap(({ path, schema }) =>
    [schema, asSchema(schema.items)]
      .flatMap((each) => (each?.['x-kubernetes-validations'] ?? []) as CelRule[])
      .map(({ message }) => [path ? code(path) : 'the object', message]),
  );
  return table(['On', 'The API server answers'], rows);
}
