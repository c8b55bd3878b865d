import { Counter, Gauge, type Registry } from 'prom-client';

/** Events that the Broker has not accepted, oldest first. `since` is on the monotonic clock. */
export type Backlog = Set<{ readonly since: number }>;

export interface BridgeMetrics {
  readonly events: Counter<'class' | 'result'>;
  readonly watchRestarts: Counter<'kind'>;
  readonly relists: Counter<'kind'>;
  /** By class of event, while the bridge runs. */
  readonly backlogs: Map<string, Backlog>;
}

/** One process may lead many times, and its counters go on. */
const registered = new WeakMap<Registry, BridgeMetrics>();

export function bridgeMetrics(registry: Registry): BridgeMetrics {
  const metrics = registered.get(registry) ?? register(registry);
  registered.set(registry, metrics);
  return metrics;
}

function register(registry: Registry): BridgeMetrics {
  const registers = [registry];
  const backlogs = new Map<string, Backlog>();
  const counter = <Label extends string>(
    suffix: string,
    help: string,
    ...labelNames: Label[]
  ): Counter<Label> =>
    new Counter({ name: `switchyard_bridge_${suffix}`, help, labelNames, registers });
  const backlogGauge = (suffix: string, help: string, read: (backlog: Backlog) => number): Gauge =>
    new Gauge<string>({
      name: `switchyard_bridge_${suffix}`,
      help,
      labelNames: ['class'],
      registers,
      collect() {
        this.reset();
        for (const [eventClass, backlog] of backlogs)
          this.set({ class: eventClass }, read(backlog));
      },
    });

  backlogGauge('queue_depth', 'Events that the Broker has not accepted yet.', ({ size }) => size);
  backlogGauge('lag_seconds', 'How long the oldest of them has waited.', ([oldest]) =>
    oldest ? (performance.now() - oldest.since) / 1000 : 0,
  );
  return {
    events: counter('events_total', 'Attempts to send an event.', 'class', 'result'),
    watchRestarts: counter('watch_restarts_total', 'Watches reopened.', 'kind'),
    relists: counter('relists_total', 'Lists after the first.', 'kind'),
    backlogs,
  };
}
