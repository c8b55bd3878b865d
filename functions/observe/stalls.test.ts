import { jest } from '@jest/globals';
import { Stalls } from './stalls.ts';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

test('a freeze spoils what began before it, and time that merely passes spoils nothing', () => {
  const stalls = new Stalls();
  stalls.start();
  const before = new Date();
  jest.advanceTimersByTime(20_000);
  expect(stalls.since(before)).toBe(false);

  jest.setSystemTime(Date.now() + 28_000);
  expect(stalls.since(before)).toBe(true);
  expect(stalls.since(new Date())).toBe(false);
});
