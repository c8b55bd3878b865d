import { jest } from '@jest/globals';
import { FreezeDetector } from './freeze-detector.ts';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

test('a freeze spoils what began before it, and time that merely passes spoils nothing', () => {
  const freezes = new FreezeDetector();
  freezes.start();
  const before = new Date();
  jest.advanceTimersByTime(20_000);
  expect(freezes.since(before)).toBe(false);

  jest.setSystemTime(Date.now() + 28_000);
  expect(freezes.since(before)).toBe(true);
  expect(freezes.since(new Date())).toBe(false);
});

test('a timer that is late counts, however often the busy process asks meanwhile', () => {
  const freezes = new FreezeDetector();
  freezes.start();
  jest.advanceTimersByTime(20_000);
  expect(freezes.lateMs()).toBe(0);

  for (let step = 0; step < 50; step++) {
    jest.setSystemTime(Date.now() + 100);
    freezes.since(new Date());
  }
  expect(freezes.lateMs()).toBe(4000);
  jest.advanceTimersByTime(20_000);
  expect(freezes.lateMs()).toBe(5000);
});
