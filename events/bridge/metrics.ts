import { Counter, Gauge, type Registry } from 'prom-client';

export interface BridgeMetrics {
  readonly events: Counter<'class' | 'result'>;
  readonly queueDepth: Gauge<'class'>;
  readonly watchRestarts: Counter<'kind'>;
  readonly relists: Counter<'kind'>;
}

/** One process may lead many times, so metrics that the registry already has are kept. */
export function bridgeMetrics(registry: Registry): BridgeMetrics {
  function metric<Metric>(
    Type: new (configuration: {
      name: string;
      help: string;
      labelNames: string[];
      registers: Registry[];
    }) => Metric,
    suffix: string,
    help: string,
    labelNames: string[],
  ): Metric {
    const name = `switchyard_bridge_${suffix}`;
    const existing = registry.getSingleMetric(name) as Metric | undefined;
    return existing ?? new Type({ name, help, labelNames, registers: [registry] });
  }
  return {
    events: metric(Counter, 'events_total', 'Attempts to send an event.', ['class', 'result']),
    queueDepth: metric(Gauge, 'queue_depth', 'Events not yet accepted.', ['class']),
    watchRestarts: metric(Counter, 'watch_restarts_total', 'Watches reopened.', ['kind']),
    relists: metric(Counter, 'relists_total', 'Lists after the first.', ['kind']),
  };
}
