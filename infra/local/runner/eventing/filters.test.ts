import { compileFilters } from './filters.ts';

const event = { type: 'dev.shop.order.v1', region: 'eu' };
const yes = { exact: { region: 'eu' } };
const no = { exact: { region: 'us' } };

test.each([
  [{}, true],
  [{ filter: { attributes: event } }, true],
  [{ filter: { attributes: { ...event, region: 'us' } } }, false],
  [{ filter: { attributes: { region: '' } } }, true],
  [{ filter: { attributes: { absent: '' } } }, false],
  [{ filter: { attributes: { constructor: '' } } }, false],
  [{ filter: { attributes: { region: 'us' } }, filters: [yes] }, true],
  [{ filter: { attributes: { region: 'us' } }, filters: [] }, false],
  [{ filters: [yes, no] }, false],
  [{ filters: [{ prefix: { type: 'dev.shop.' } }, { suffix: { type: '.v1' } }] }, true],
  [{ filters: [{ prefix: { type: '.v1' } }] }, false],
  [{ filters: [{ suffix: { type: 'dev.' } }] }, false],
  [{ filters: [{ all: [yes, no] }] }, false],
  [{ filters: [{ any: [no, yes] }] }, true],
  [{ filters: [{ any: [no] }] }, false],
  [{ filters: [{ not: no }] }, true],
  [{ filters: [{ not: yes }] }, false],
])('%j gives %s', (spec, expected) => {
  expect(compileFilters(spec)(event)).toBe(expected);
});

test.each([
  [{ any: [{ cesql: 'true' }] }, 'cannot evaluate "cesql"'],
  [{ ...yes, prefix: { type: 'dev' } }, 'exact and prefix'],
  [{ exact: { deviceName: 'a' } }, '"deviceName" is no attribute name'],
])('%j is refused', (filter, message) => {
  expect(() => compileFilters({ filters: [filter] })).toThrow(message);
});
