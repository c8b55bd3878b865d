import { createInterface } from 'node:readline/promises';

/** Throws unless the person at the terminal types `word`. */
export async function confirm(warning: string, word: string): Promise<void> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${warning} Type ${word} to go on: `).catch(() => '');
  terminal.close();
  if (answer.trim() !== word) throw new Error('Not confirmed. Nothing was changed.');
}
