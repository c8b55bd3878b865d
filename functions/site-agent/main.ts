import { pino } from 'pino';
import { Gauge, Registry } from 'prom-client';
import { KubeClient } from '../../shared/kube/client.ts';
import { inClusterConnection } from '../../shared/kube/connection.ts';
import { listenUntil, operationsApp } from '../../shared/runtime/http.ts';
import { runAgent } from './agent.ts';
import { identityFrom } from './identity.ts';

const stop = new AbortController();
for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stop.abort());

const registry = new Registry();
const lastReport = new Gauge({
  name: 'switchyard_agent_last_report_timestamp_seconds',
  help: 'When the management cluster last took a heartbeat.',
  registers: [registry],
});

await Promise.all([
  runAgent({
    site: new KubeClient(inClusterConnection(process.env), 'switchyard-site-agent'),
    identity: identityFrom(process.argv.slice(2)),
    log: pino({ name: 'site-agent', base: undefined, timestamp: pino.stdTimeFunctions.isoTime }),
    signal: stop.signal,
    onReport: () => lastReport.setToCurrentTime(),
  }),
  listenUntil(
    operationsApp(() => registry),
    stop.signal,
  ),
]);
process.exit(0);
