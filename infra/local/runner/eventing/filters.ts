import type { TriggerFilter, TriggerSpec } from '../../../charts/knative.ts';
import { Problem } from '../problem.ts';
import type { Attributes } from './event.ts';

export type Matcher = (attributes: Attributes) => boolean;
type Comparison = (actual: string, wanted: string) => boolean;

const MAX_DEPTH = 100;

/** Throws a Problem for a filter that Knative would refuse, or that the lab cannot evaluate. */
export function compileFilters(spec: Pick<TriggerSpec, 'filter' | 'filters'>): Matcher {
  const filters = compileEach(spec.filters ?? [], 'filters', 1);
  if (filters.length > 0) return all(filters);
  const attributes = spec.filter?.attributes ?? {};
  return compare(attributes, (actual, wanted) => wanted === '' || actual === wanted);
}

// The lab's CRDs check no field, so a Trigger may hold any JSON.
function entriesOf(map: unknown): [string, unknown][] {
  if (typeof map === 'object' && map !== null && !Array.isArray(map)) return Object.entries(map);
  throw new Problem('InvalidFilter', 'A filter and its attributes must hold keys and values.');
}

function compileEach(filters: unknown, key: string, depth: number): Matcher[] {
  if (!Array.isArray(filters))
    throw new Problem('InvalidFilter', `"${key}" must be a list of filters.`);
  return filters.map((filter: TriggerFilter) => compile(filter, depth));
}

function compile(filter: TriggerFilter, depth: number): Matcher {
  if (depth > MAX_DEPTH)
    throw new Problem('InvalidFilter', `Filters nest more than ${MAX_DEPTH} deep. Flatten them.`);
  const dialects = entriesOf(filter).map(([dialect]) => dialect);
  if (dialects.length === 0) return () => true;
  if (dialects.length > 1) {
    throw new Problem('InvalidFilter', `One filter has ${dialects.join(' and ')}. Use one each.`);
  }
  if (filter.exact) return compare(filter.exact, (actual, wanted) => actual === wanted);
  if (filter.prefix) return compare(filter.prefix, (actual, wanted) => actual.startsWith(wanted));
  if (filter.suffix) return compare(filter.suffix, (actual, wanted) => actual.endsWith(wanted));
  if (filter.all) return all(compileEach(filter.all, 'all', depth + 1));
  if (filter.any) return any(compileEach(filter.any, 'any', depth + 1));
  if (filter.not) return not(compile(filter.not, depth + 1));
  throw new Problem(
    'UnsupportedFilter',
    `The lab cannot evaluate "${dialects.join()}". Use exact, prefix, suffix, all, any or not.`,
  );
}

function compare(wanted: Record<string, string>, comparison: Comparison): Matcher {
  return all(
    entriesOf(wanted).map(([name, value]): Matcher => {
      if (!/^[a-z][a-z0-9]*$/.test(name)) {
        const message = `"${name}" is no attribute name. Use lower-case letters and digits.`;
        throw new Problem('InvalidFilter', message);
      }
      if (typeof value !== 'string')
        throw new Problem(
          'InvalidFilter',
          `The value of "${name}" must be text. Put it in quotes.`,
        );
      return (attributes) => {
        const actual = attributes[name];
        return typeof actual === 'string' && comparison(actual, value);
      };
    }),
  );
}

function all(matchers: Matcher[]): Matcher {
  return (attributes) => matchers.every((matches) => matches(attributes));
}

/** An empty list filters nothing. */
function any(matchers: Matcher[]): Matcher {
  return (attributes) => matchers.length === 0 || matchers.some((matches) => matches(attributes));
}

function not(matches: Matcher): Matcher {
  return (attributes) => !matches(attributes);
}
