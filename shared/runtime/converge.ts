import type { Context } from './context.ts';
import { isStale, View } from './view.ts';
import type { Write } from './writes.ts';

const MAX_ROUNDS = 100;
const MAX_CONFLICTS = 20;

/** Reads through the view and returns the next writes. None means that the work is done for now. */
export type Step = (view: View) => Promise<Write[]>;

/** Repeats a step until it wants nothing more. After a conflict, everything is read again. */
export async function converge(
  context: Pick<Context, 'client' | 'checkpoint'>,
  step: Step,
): Promise<void> {
  let view = new View(context.client, context.checkpoint);
  let conflicts = 0;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    try {
      const writes = await step(view);
      if (writes.length === 0) return;
      await view.apply(writes);
    } catch (error) {
      if (!isStale(error) || ++conflicts > MAX_CONFLICTS) throw error;
      view = new View(context.client, context.checkpoint);
    }
  }
  throw new Error(`The decision still wants writes after ${MAX_ROUNDS} rounds.`);
}
