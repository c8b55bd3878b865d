import type { TimelineEntry } from '../../infra/local/simulator/simulator.ts';

const SPANS = { down: ['down', 'up'], transferring: ['transfer-start', 'transfer-end'] };

/** The most switches that were down, or receiving an image, at one time, by the simulator's own record. */
export function peak(
  timeline: TimelineEntry[],
  state: keyof typeof SPANS,
  among: (device: string) => boolean = () => true,
) {
  const [begins, ends] = SPANS[state];
  const current = new Set<string>();
  let most = 0;
  for (const { device, event } of timeline.filter((entry) => among(entry.device))) {
    if (event === begins) current.add(device);
    if (event === ends) current.delete(device);
    most = Math.max(most, current.size);
  }
  return most;
}

export const inSite = (site: string) => (device: string) => device.startsWith(`${site}-`);
