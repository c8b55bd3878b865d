import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

const TAIL_BYTES = 4096;
const TAIL_LINES = 15;

/** The last lines written at or after byte `start`. */
export function readLogTail(logFile: string, start: number): string {
  let log: number;
  try {
    log = openSync(logFile, 'r');
  } catch {
    return '(the log is gone)';
  }
  try {
    const buffer = Buffer.alloc(TAIL_BYTES);
    const position = Math.max(start, fstatSync(log).size - TAIL_BYTES);
    const tail = buffer.toString('utf8', 0, readSync(log, buffer, { position }));
    return tail.trimEnd().split('\n').slice(-TAIL_LINES).join('\n') || '(nothing was logged)';
  } finally {
    closeSync(log);
  }
}
