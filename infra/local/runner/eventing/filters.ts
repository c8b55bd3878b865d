import type { TriggerFilter, TriggerSpec } from '../../../charts/knative.ts';
import { Problem } from '../problem.ts';
import type { Attributes } from './event.ts';

export type Matcher = (attributes: Attributes) => boolean;
type Comparison = (actual: string, wanted: string) => boolean;

/** Throws a Problem for a filter that Knative would refuse, or that the lab cannot evaluate. */
export function compileFilters(spec: Pick<TriggerSpec, 'filter' | 'filters'>): Matcher {
  if (spec.filters?.length) return all(spec.filters.map(compile));
  const attributes = spec.filter?.attributes ?? {};
  return compare(attributes, (actual, wanted) => wanted === '' || actual === wanted);
}

function compile(filter: TriggerFilter): Matcher {
  const dialects = Object.keys(filter);
  if (dialects.length === 0) return () => true;
  if (dialects.length > 1) {
    throw new Problem('InvalidFilter', `One filter has ${dialects.join(' and ')}. Use one each.`);
  }
  if (filter.exact) return compare(filter.exact, (actual, wanted) => actual === wanted);
  if (filter.prefix) return compare(filter.prefix, (actual, wanted) => actual.startsWith(wanted));
  if (filter.suffix) return compare(filter.suffix, (actual, wanted) => actual.endsWith(wanted));
  if (filter.all) return all(filter.all.map(compile));
  if (filter.any) return any(filter.any.map(compile));
  if (filter.not) return not(compile(filter.not));
  throw new Problem(
    'UnsupportedFilter',
    `The lab cannot evaluate "${dialects.join()}". Use exact, prefix, suffix, all, any or not.`,
  );
}

function compare(wanted: Record<string, string>, comparison: Comparison): Matcher {
  return all(
    Object.entries(wanted).map(([name, value]): Matcher => {
      if (!/^[a-z][a-z0-9]*$/.test(name)) {
        const message = `"${name}" is no attribute name. Use lower-case letters and digits.`;
        throw new Problem('InvalidFilter', message);
      }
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
