import { describeFact } from './describe.ts';

it('puts a fact on one line, whatever its message holds', () => {
  const line = describeFact({
    id: 'uid-1',
    specversion: '1.0',
    source: 'switchyard',
    time: '2030-01-02T03:04:05.000Z',
    type: 'dev.switchyard.device.blocked.v1',
    subject: 'edge/berlin-01',
    data: { reason: 'Unreachable', message: 'a\n\u001b[2J\u009b', object: { uid: 'uid' } },
  });
  expect(line.split(/ +/)).toEqual([
    '2030-01-02T03:04:05.000Z',
    'device.blocked',
    'edge/berlin-01',
    'reason=Unreachable',
    'message="a\\n\\u001b[2J\ufffd"',
  ]);
});
