import { earliestStart, isTimeZone, windowSeconds } from './windows.ts';

const berlin = { name: 'night', timeZone: 'Europe/Berlin', start: '22:00', end: '04:00' };
const small = { ...berlin, start: '01:00', end: '02:30' };

it.each([
  ['waits for the evening', berlin, '2026-01-12T12:00Z', 600, '2026-01-12T21:00Z'],
  ['is open after midnight', berlin, '2026-01-13T01:00Z', 600, '2026-01-13T01:00Z'],
  [
    'takes work that ends on the closing second',
    berlin,
    '2026-01-13T02:50Z',
    600,
    '2026-01-13T02:50Z',
  ],
  ['puts off work that would overrun', berlin, '2026-01-13T02:50Z', 601, '2026-01-13T21:00Z'],
  ['follows summer time', berlin, '2026-07-13T12:00Z', 600, '2026-07-13T20:00Z'],
  [
    'goes by the day on which it opens',
    { ...berlin, days: ['Sat'] },
    '2026-01-18T01:00Z',
    600,
    '2026-01-18T01:00Z',
  ],
  [
    'waits for that day',
    { ...berlin, days: ['Sat'] },
    '2026-01-18T12:00Z',
    600,
    '2026-01-24T21:00Z',
  ],
  [
    'goes by the local day',
    { ...berlin, timeZone: 'Pacific/Auckland', start: '01:00', days: ['Tue'] },
    '2026-01-12T00:00Z',
    600,
    '2026-01-12T12:00Z',
  ],
  [
    'is an hour shorter when the clocks go forward',
    berlin,
    '2026-03-28T12:00Z',
    5.5 * 3600,
    '2026-03-29T20:00Z',
  ],
  [
    'is an hour longer when they go back',
    berlin,
    '2026-10-24T12:00Z',
    6.5 * 3600,
    '2026-10-24T20:00Z',
  ],
  [
    'closes at the jump when its end is skipped',
    small,
    '2026-03-29T00:55Z',
    600,
    '2026-03-29T23:00Z',
  ],
  [
    'opens at the jump when its start is skipped',
    { ...berlin, start: '02:30' },
    '2026-03-28T12:00Z',
    600,
    '2026-03-29T01:00Z',
  ],
  [
    'closes the first time when its end comes twice',
    small,
    '2026-10-25T00:25Z',
    600,
    '2026-10-26T00:00Z',
  ],
] as const)('a window %s', (_name, window, ...[from, seconds, expected]) => {
  const copy = JSON.parse(JSON.stringify(window));
  expect(new Date(earliestStart(copy, Date.parse(from), seconds)!)).toEqual(new Date(expected));
});

it('has no start for work longer than the window', () => {
  expect(earliestStart(berlin, Date.parse('2026-01-12T12:00Z'), 8 * 3600)).toBeUndefined();
});

it('measures a window across midnight, and one of a whole day', () => {
  expect([berlin, { ...berlin, end: '22:00' }].map(windowSeconds)).toEqual([6 * 3600, 24 * 3600]);
});

it('knows IANA names, and no offsets', () => {
  expect(['Asia/Tokyo', 'UTC', 'Mars/Olympus', '+02:00', ''].map(isTimeZone)).toEqual([
    true,
    true,
    false,
    false,
    false,
  ]);
});
