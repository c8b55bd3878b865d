import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { eventually } from '../../../test/support/eventually.ts';
import { processTable } from '../../../test/support/process-table.ts';
import { startProcess } from './start-process.ts';

const dir = mkdtempSync(join(tmpdir(), 'switchyard-process-'));
afterAll(() => rmSync(dir, { recursive: true }));

function shell(name: string, script: string) {
  const logFile = join(dir, 'logs', `${name}.log`);
  const child = startProcess({ name, command: '/bin/sh', args: ['-c', script], logFile });
  const firstNumber = () =>
    eventually(() => {
      const log = readFileSync(logFile, 'utf8');
      expect(log).toMatch(/^\d+\n/);
      return parseInt(log);
    });
  return { child, firstNumber };
}

const runningPids = () => processTable().map(({ pid }) => pid);

test('a failure quotes the output of this run alone', async () => {
  await shell('twice', 'echo earlier').child.exited;
  const { child } = shell('twice', 'echo out; echo err >&2; exit 3');

  expect(await child.exited).toEqual({ code: 3, signal: null });
  expect(child.failure('gave up').message).toMatch(/^twice gave up\. .*twice\.log:\nout\nerr$/);
});

test.each([
  ['SIGTERM', ''],
  ['SIGKILL', 'trap "" TERM;'],
])('stop ends a child with %s', async (signal, trap) => {
  const { child, firstNumber } = shell(signal, `${trap} echo $$; exec sleep 300`);
  await firstNumber();

  await child.stop(trap ? 50 : undefined);

  expect(await child.exited).toEqual({ code: null, signal });
});

test('a child leads its own process group, and takes its descendants with it', async () => {
  const { child, firstNumber } = shell('family', 'sleep 300 & echo $!; wait');
  const grandchild = await firstNumber();
  expect(processTable().find(({ pid }) => pid === grandchild)?.group).toBe(child.pid);

  await child.kill();

  await eventually(() => expect(runningPids()).not.toContain(grandchild), { timeoutMs: 10_000 });
});

test('a missing program is named', () => {
  const command = join(dir, 'absent');
  expect(() => startProcess({ name: 'x', command, args: [], logFile: join(dir, 'x.log') })).toThrow(
    `Check that ${command} is an executable file`,
  );
});
