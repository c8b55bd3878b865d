import { effectiveDelivery, isRetryable, scheduleOf } from './delivery.ts';

function waits(delivery) {
  const schedule = scheduleOf(delivery);
  return Array.from({ length: schedule.retries }, (_, n) => schedule.waitMs(n));
}

test.each([
  [{ retry: 3, backoffPolicy: 'exponential', backoffDelay: 'PT0.5S' }, [500, 1000, 2000]],
  [{ retry: 3, backoffPolicy: 'linear', backoffDelay: 'PT1M1S' }, [0, 61_000, 122_000]],
  [{ retry: 2, backoffPolicy: 'linear' }, [0, 0]],
  [{ retry: 2, backoffDelay: 'PT1S' }, [0, 0]],
  [{}, []],
])('%j waits %j', (delivery, expected) => {
  expect(waits(delivery)).toEqual(expected);
});

test('a Broker without delivery retries for about 205 s', () => {
  expect(waits(effectiveDelivery()).reduce((a, b) => a + b)).toBe(204_600);
});

test("a Trigger's delivery inherits only the dead letter sink", () => {
  const deadLetterSink = { uri: 'http://127.0.0.1:1' };
  expect(effectiveDelivery({ timeout: 'PT1S' }, { retry: 5, deadLetterSink })).toEqual({
    timeout: 'PT1S',
    deadLetterSink,
  });
});

test.each(['5s', 'P', 'PT', 'PT1'])('the duration %s is refused', (timeout) => {
  expect(() => scheduleOf({ timeout })).toThrow('ISO 8601');
});

test('only statuses that may pass are retried', () => {
  const statuses = [301, 400, 401, 404, 408, 409, 413, 429, 500, 503];
  expect(statuses.filter(isRetryable)).toEqual([404, 408, 409, 429, 500, 503]);
});
