/**
 * Runs `work` with a signal that SIGINT and SIGTERM abort, and waits for it to clean up. What it
 * throws after that is only the interruption's echo. Resolves to whether it was interrupted.
 */
export async function untilInterrupted(
  work: (signal: AbortSignal) => Promise<void>,
): Promise<boolean> {
  const interruption = new AbortController();
  // The handlers stay, since npm passes on a Ctrl-C that the terminal has sent us already.
  for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => interruption.abort());
  try {
    await work(interruption.signal);
  } catch (error) {
    if (!interruption.signal.aborted) throw error;
  }
  // An abandoned download would keep the process alive.
  if (interruption.signal.aborted) setTimeout(() => process.exit(), 100).unref();
  return interruption.signal.aborted;
}
