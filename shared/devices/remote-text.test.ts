import { printable } from './remote-text.ts';

test('control and direction characters become single spaces', () => {
  expect(printable('\u001b[2Jone\r\n\ttwo\u202ethree\0')).toBe('[2Jone two three');
});

test('long text is cut, and never inside a character', () => {
  expect(printable('😀'.repeat(1000))).toBe(`${'😀'.repeat(127)}…`);
});

test('a secret is removed before the cut could split it', () => {
  expect(printable(`${'x'.repeat(250)}hunter2-hunter2`, 'hunter2-hunter2')).not.toContain('hunt');
});
