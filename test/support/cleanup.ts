/** Ends, after each test, whatever the test started. */
export function useCleanup() {
  let testEnd = new AbortController();
  const steps: (() => unknown)[] = [];

  afterEach(async () => {
    testEnd.abort();
    testEnd = new AbortController();
    for (const step of steps.splice(0).reverse()) await step();
  });

  return {
    /** Aborts when the current test ends. */
    get signal() {
      return testEnd.signal;
    },
    defer(step: () => unknown) {
      steps.push(step);
    },
    /** Runs a loop in the background. The result stops it early. */
    run(loop: (signal: AbortSignal) => Promise<void>) {
      const controller = new AbortController();
      const done = loop(controller.signal);
      const stop = () => {
        controller.abort();
        return done;
      };
      steps.push(stop);
      return stop;
    },
  };
}
