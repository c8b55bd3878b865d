import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Webhook } from 'standardwebhooks';
import { factSchemas, hintSchema, type FactType } from '../events/catalog/index.ts';
import { FUNCTIONS } from '../functions/index.ts';
import { Trigger } from '../infra/charts/knative.ts';
import { freePort } from '../infra/local/processes/free-port.ts';
import { cursorRecord, storedCursor } from '../shared/journal/cursors.ts';
import { KubeClient } from '../shared/kube/client.ts';
import { configMaps, jobs, secrets } from '../shared/kube/kinds.ts';
import { ANNOTATION, LABEL } from '../shared/resources/names.ts';
import { standards } from '../shared/resources/standard.ts';
import { useCli } from './support/cli-process.ts';
import { startEventSink, type EventSink, type SunkEvent } from './support/event-sink.ts';
import { eventually } from './support/eventually.ts';
import { upgradeFacts } from '../shared/facts/types/upgrade.ts';
import { forgedTransferRequest } from './support/forged-event.ts';
import { useLab } from './support/lab.ts';
import { manual } from './support/manual.ts';
import { findPromtool } from './support/promtool.ts';

const TRACE = '4bf92f3577b34da6a3ce929d0e0e4736';
const CHANGES = ['ciscodevice', 'node', 'rolebinding', 'lease'];
const PATIENCE = { timeoutMs: 200_000 };

const sinks = {
  all: await startEventSink(),
  berlin: await startEventSink(),
  changes: await startEventSink(),
  slow: await startEventSink(),
  broken: await startEventSink(),
  returning: await startEventSink(),
  signed: await startEventSink(),
};
afterAll(() => Object.values(sinks).forEach((sink) => sink.close()));
let wakeSlowSubscriber: (status: number) => void;
const woken = new Promise<number>((resolve) => (wakeSlowSubscriber = resolve));
sinks.slow.answer = () => woken;
sinks.broken.answer = () => 500;
sinks.returning.answer = () => 503;
const MAX_JOBS = 12;

const succeeded = ['dev.switchyard.campaign.succeeded.v1'];
const bench = useLab({
  fleet: 4,
  idleMs: 8000,
  config: {
    probeIntervalSeconds: 3,
    workloads: { bridge: { replicas: 2 } },
    broker: { maxJobs: MAX_JOBS },
    subscriptions: [
      { name: 'all', url: sinks.all.url },
      { name: 'berlin', url: sinks.berlin.url, sites: ['berlin'], campaigns: ['spring'] },
      {
        name: 'changes',
        url: sinks.changes.url,
        types: CHANGES.map((kind) => `dev.switchyard.resource.${kind}.*`),
      },
      { name: 'returning', url: sinks.returning.url },
      { name: 'signed', secret: 'signed-hook', types: succeeded },
      { name: 'slow', url: sinks.slow.url, timeoutSeconds: 120 },
      { name: 'broken', url: sinks.broken.url, types: succeeded, retries: 2 },
      { name: 'dead', url: `http://127.0.0.1:${await freePort()}`, types: succeeded, retries: 0 },
    ],
  },
});
const cli = useCli();

const distinct = ({ accepted }: EventSink) => [
  ...new Map(accepted.map((event) => [event.id, event])).values(),
];
const bridges = () => bench.lab.runner.pidsOf(bench.lab.settings.systemNamespace, 'bridge');

function logOf(app: string) {
  const dir = join(bench.lab.dir, 'logs');
  return readdirSync(dir)
    .filter((name) => name.endsWith(`.${app}.log`))
    .flatMap((name) => readFileSync(join(dir, name), 'utf8').split('\n'))
    .filter((line) => line.startsWith('{') && line.endsWith('}'))
    .map((line) => JSON.parse(line));
}

/** The answer of each replica. */
function scrape() {
  const ports = new Map(logOf('bridge').flatMap(({ pod, port }) => (port ? [[pod, port]] : [])));
  expect(ports.size).toBe(2);
  return Promise.all(
    [...ports.values()].map(async (port) =>
      (await fetch(`http://127.0.0.1:${port}/metrics`)).text(),
    ),
  );
}

/** As Prometheus would sum it over the replicas. Each part must be in the series. */
async function sumOf(name: string, ...parts: string[]) {
  const lines = (await scrape()).flatMap((text) => text.split('\n'));
  return lines
    .filter((line) => new RegExp(`^switchyard_${name}[{ ]`).test(line))
    .filter((line) => parts.every((part) => line.includes(part)))
    .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}

describe('a campaign whose bridge is killed again and again', () => {
  let kills = 0;

  beforeAll(async () => {
    // At each of these a function is at work, and goes on to write facts while no bridge runs.
    const moments = new Set([
      'approved',
      'transfer-started',
      'activating',
      'succeeded',
      'canaries-passed',
    ]);
    sinks.all.answer = ({ type }) => {
      const pids = bridges();
      if (pids.length > 0 && moments.delete(type.split('.')[3]!)) {
        for (const pid of pids) process.kill(pid, 'SIGKILL');
        kills++;
      }
      return 200;
    };
    const manifest = await bench.rolloutManifest('spring', bench.names);
    const annotations = { [ANNOTATION.traceparent]: `00-${TRACE}-00f067aa0ba902b7-01` };
    await bench.apply({ ...manifest, metadata: { ...manifest.metadata, annotations } });
    await bench.approve('spring');
    await bench.untilPhase('spring', 'Succeeded', PATIENCE.timeoutMs);
  });

  it('finishes, with one reboot each, while a subscriber has answered nothing', async () => {
    expect(kills).toBeGreaterThanOrEqual(3);
    expect(await bench.reboots()).toEqual([1, 1, 1, 1]);
    expect(sinks.slow.attempts.length).toBeGreaterThan(0);
    expect(sinks.slow.accepted).toEqual([]);
    wakeSlowSubscriber(204);
  });

  it('gives a subscriber every fact, with no gap in any sequence', async () => {
    const objects = [
      await bench.rollout('spring'),
      ...(await bench.upgradesOf('spring')),
      ...(await Promise.all(bench.names.map((name) => bench.device(name)))),
    ];
    for (const { metadata, status } of objects) {
      const last = status!.facts!.at(-1)!.sequence;
      const ids = Array.from({ length: last }, (_, index) => `${metadata.uid}-${index + 1}`);
      await eventually(() =>
        expect(distinct(sinks.all).map(({ id }) => id)).toEqual(expect.arrayContaining(ids)),
      );
    }
    for (const event of sinks.all.accepted) factSchemas[event.type as FactType].parse(event);
  });

  it('sends each of the others what it chose', async () => {
    const ids = (events: SunkEvent[]) => events.map(({ id }) => id).sort();
    await eventually(() => {
      const wanted = distinct(sinks.all).filter(
        ({ site, campaign }) => site === 'berlin' && campaign === 'spring',
      );
      expect(wanted.length).toBeGreaterThan(5);
      expect(ids(distinct(sinks.berlin))).toEqual(ids(wanted));
    });
    const kinds = sinks.changes.accepted.map((event) => hintSchema.parse(event).kind.toLowerCase());
    expect(new Set(kinds)).toEqual(new Set(CHANGES));
  });

  it('repeats nothing to the others for a subscriber that fails', async () => {
    const count = (events: { type: string }[]) =>
      events.filter(({ type }) => succeeded.includes(type)).length;
    await eventually(() => {
      expect(count(sinks.broken.attempts)).toBeGreaterThan(2);
      expect(count(sinks.all.attempts)).toBe(1);
    });
  });

  it("signs for a subscription once its Secret exists, and posts to the Secret's URL", async () => {
    const namespace = bench.lab.settings.systemNamespace;
    const signingKey = Buffer.alloc(32, 7).toString('base64');
    const stringData = { signingKey, url: sinks.signed.url, headers: 'X-Team: network' };
    await bench.client.create(secrets, {
      metadata: { namespace, name: 'signed-hook' },
      stringData,
    });
    await eventually(() => expect(sinks.signed.requests).toHaveLength(1), PATIENCE);
    const { body, headers } = sinks.signed.requests[0]!;
    expect(new Webhook(signingKey).verify(body, headers)).toMatchObject({ type: succeeded[0] });
    expect(headers['x-team']).toBe('network');
  });

  it('carries the given trace through every fact, and the log of each function', () => {
    const facts = distinct(sinks.all).filter(({ campaign }) => campaign === 'spring');
    expect(new Set(facts.map(({ traceparent }) => String(traceparent).split('-')[1]))).toEqual(
      new Set([TRACE]),
    );
    const lines = {
      bridge: 'published',
      campaign: 'event handled',
      ledger: 'event handled',
      transfer: 'transfer ended',
      'upgrade-step': 'activate sent',
    };
    for (const [app, msg] of Object.entries(lines))
      expect(logOf(app)).toContainEqual(
        expect.objectContaining({ msg, traceparent: expect.stringContaining(TRACE) }),
      );
  });
});

describe('the metrics of two replicas', () => {
  const DENVER = `scope="${LABEL.site}=denver"`;

  it('count the fleet, its budgets and its backlogs once, with every function at zero', async () => {
    const { runner, settings } = bench.lab;
    await bench.setFaults('denver-01', 'offline');
    await eventually(async () => {
      const record = await bench.client.get(configMaps, cursorRecord(settings));
      expect(['broken', 'dead'].map((name) => storedCursor(record, name)?.retry?.cause)).toEqual([
        'HTTP 500',
        'ECONNREFUSED',
      ]);
    });
    // What they report must not depend on having seen it happen.
    for (const pid of bridges()) process.kill(pid, 'SIGKILL');
    await eventually(async () => {
      expect(await sumOf('devices', 'state="down"', 'site="denver"', 'Unreachable')).toBe(1);
      const awake = FUNCTIONS.filter(
        ({ name }) => runner.pidsOf(settings.systemNamespace, name)[0],
      );
      expect(awake).toEqual([]);
      const atRest = structuredClone(runner.stats());
      expect({
        leaders: await sumOf('bridge_leader'),
        healthy: await sumOf('devices', 'state="healthy"'),
        upgraded: await sumOf('device_versions', 'version="17.15.4"'),
        upgrades: await sumOf('upgrades', 'campaign="spring"', 'phase="Succeeded"'),
        campaigns: await sumOf('campaign_phase', 'phase="Succeeded"'),
        used: await sumOf('budget_used', 'unavailability', DENVER),
        limit: await sumOf('budget_limit', 'unavailability', DENVER),
        transfers: await sumOf('budget_used', 'slot="transfer"'),
        audits: await sumOf('audit_passed'),
        backlog: await sumOf('subscription_backlog_facts', 'subscriber="broken"'),
        lag: await sumOf('bridge_lag_seconds'),
      }).toEqual({
        ...{ leaders: 1, healthy: 3, upgraded: 4, upgrades: 4, campaigns: 1, used: 1 },
        ...{ limit: 100, transfers: 0, audits: 1, backlog: 1, lag: 0 },
      });
      expect(runner.stats()).toEqual(atRest);
    }, PATIENCE);
    await bench.setFaults('denver-01');
  });

  it("pass promtool's lint, and include all that the example alerts read", async () => {
    const promtool = await findPromtool();
    // Either replica may have won the election, and only the leader has every metric.
    const { leader, texts } = await eventually(async () => {
      const texts = await scrape();
      const leader = texts.find((text) => text.includes('\nswitchyard_bridge_leader 1\n'));
      expect(leader).toBeDefined();
      return { leader, texts };
    });
    for (const text of texts) promtool(['check', 'metrics'], text);
    const rules = 'examples/monitoring/alerts.yaml';
    promtool(['check', 'rules', rules]);
    expect(promtool(['test', 'rules', rules.replace('.yaml', '.test.yaml')])).toContain('SUCCESS');
    for (const [name] of readFileSync(rules, 'utf8').matchAll(/switchyard_\w+/g))
      expect(leader).toContain(`# TYPE ${name} `);
  });
});

describe('a backup', () => {
  it('brings a lost device and a lost standard back, by the commands of the manual', async () => {
    const run = manual(bench, 'operating.md');
    const variables = { BACKUP: join(cli.scratch, 'backup.json') };
    const metadata = { namespace: bench.namespace, name: 'saved' };
    const image = { sha256: '0'.repeat(64), sources: [{ url: 'https://127.0.0.1/image.bin' }] };
    const spec = { imageFamily: 'cat9k', version: '17.15.4', image };
    const standard = await bench.client.create(standards, { metadata, spec });
    await run('backup', variables);
    await bench.client.delete(standards, standard);
    await bench.kubectl('delete', 'ciscodevice', 'chicago-01');
    await bench.kubectl('delete', 'secret', 'switch-credentials');
    await run('restore', variables);
    await bench.untilEnrolled();
    expect((await bench.client.get(standards, metadata))?.spec).toEqual(standard.spec);
  });
});

describe('a subscriber that was down for all of that', () => {
  const ids = (events: { id: string }[]) => events.map(({ id }) => id).sort();

  it('gets every fact, those of the deleted device too, though delivery is killed', async () => {
    const { runner, settings } = bench.lab;
    sinks.returning.answer = () => {
      if (sinks.returning.accepted.length !== 5) return 202;
      for (const pid of runner.pidsOf(settings.systemNamespace, 'delivery'))
        process.kill(pid, 'SIGKILL');
      return 202;
    };
    // Its next attempt may be 5 minutes away, so that time is made to pass.
    const key = cursorRecord(settings);
    const account = `system:serviceaccount:${key.namespace}:${settings.name}-delivery`;
    const client = new KubeClient(await bench.lab.plane.connectionFor(account, []));
    await eventually(async () => {
      const record = (await client.get(configMaps, key))!;
      const cursor = storedCursor(record, 'returning')!;
      const retry = cursor.retry && { ...cursor.retry, at: 0 };
      const data = { ...record.data, returning: JSON.stringify({ ...cursor, retry }) };
      await client.update(configMaps, { ...record, data });
    }).finally(() => client.close());
    await eventually(
      () => expect(ids(distinct(sinks.returning))).toEqual(ids(distinct(sinks.all))),
      PATIENCE,
    );
    const chicago = distinct(sinks.returning).filter(
      ({ kind, name }) => kind === 'CiscoDevice' && name === 'chicago-01',
    );
    expect(new Set(chicago.map(({ partitionkey }) => partitionkey)).size).toBe(2);
  });

  it('could read the same with events --since, and the report lacks none', async () => {
    const run = async (...args: string[]) =>
      (await cli.start([...args, '--kubeconfig', bench.lab.plane.kubeconfig, '-o', 'json']).ended)
        .stdout;
    const wanted = ids(distinct(sinks.all));
    const lines = (await run('events', '--since', '7d', '--no-follow')).trim().split('\n');
    expect(ids(lines.map((line) => JSON.parse(line)))).toEqual(expect.arrayContaining(wanted));
    const { history, missingFacts } = JSON.parse(await run('campaign', 'report', 'spring'));
    expect(missingFacts).toBe(0);
    expect(history).toHaveLength(
      distinct(sinks.all).filter(({ campaign }) => campaign === 'spring').length,
    );
  });
});

describe('forged facts', () => {
  it('reach no subscriber, and start no more Jobs than the limit', async () => {
    const { namespace, client, lab } = bench;
    const release = lab.runner.holdPods(namespace, 'transfer');
    const [upgrade] = await bench.upgradesOf('spring');
    // A quota also counts a repeated creation that failed, until a deletion makes it count again.
    await bench.kubectl('delete', 'jobs', '--all');
    await eventually(async () =>
      expect(await bench.kubectl('get', 'quota', '-o=jsonpath={..status.used.*}')).toBe('0'),
    );
    const requests = Array.from({ length: MAX_JOBS + 3 }, () => forgedTransferRequest(upgrade!));
    const fact = { ...forgedTransferRequest(upgrade!), type: upgradeFacts.succeeded.type };
    for (const event of [fact, ...requests]) {
      const { status } = await fetch(lab.description.brokerUrl, {
        method: 'POST',
        headers: { 'content-type': 'application/cloudevents+json' },
        body: JSON.stringify(event),
      });
      expect(status).toBe(202);
    }
    const jobCount = async () => (await client.list(jobs, { namespace })).items.length;
    await eventually(async () => expect(await jobCount()).toBeGreaterThanOrEqual(MAX_JOBS));
    await sleep(2000);
    expect(await jobCount()).toBeLessThanOrEqual(MAX_JOBS);
    expect(sinks.all.attempts.filter(({ id }) => id === fact.id)).toEqual([]);
    await bench.kubectl('delete', 'jobs', '--all', '-n', namespace);
    release();
  });

  it('that are posted as dead letters count as reports, and as no loss', async () => {
    const { name: broker, systemNamespace: namespace } = bench.lab.settings;
    const type = 'dev.switchyard.forged.v1';
    // The lab has no other way to the address that any Pod of a cluster can reach.
    const uri = `http://${broker}-delivery.${namespace}.svc.cluster.local/dead-letters/all`;
    await bench.apply({
      ...Trigger.GVK,
      metadata: { namespace, name: 'forger' },
      spec: { broker, filters: [{ exact: { type } }], subscriber: { uri } },
    });
    await eventually(async () => {
      await fetch(bench.lab.description.brokerUrl, {
        method: 'POST',
        headers: { 'content-type': 'application/cloudevents+json' },
        body: JSON.stringify({ specversion: '1.0', id: 'forged-letter', source: '/test', type }),
      });
      expect(await sumOf('undelivered_reports_total', 'subscriber="all"')).toBe(1);
    }, PATIENCE);
    expect((await scrape()).join('\n')).not.toMatch(/^switchyard_dead_letter/m);
    await bench.kubectl('delete', 'triggers.eventing.knative.dev', 'forger', '-n', namespace);
  });
});

describe('qualify', () => {
  const qualify = (...args: string[]) =>
    cli.start(['qualify', '--kubeconfig', bench.lab.plane.kubeconfig, ...args]).ended;
  const inventory = () => bench.kubectl('get', 'nodes,namespaces,clusterroles', '-o', 'name');

  it('refuses a cluster that is not named', async () => {
    const env = { ...process.env, KUBECONFIG: bench.lab.plane.kubeconfig };
    expect(await cli.start(['qualify', '--disposable'], { env }).ended).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("'--kubeconfig <file>' not specified"),
    });
  });

  it('finds just what a missing binding opens, touches no switch, and leaves nothing', async () => {
    await bench.kubectl('delete', 'validatingadmissionpolicybinding', 'switchyard-governance');
    const ledger = () => bench.client.get(configMaps, bench.lab.settings.ledger);
    const state = async () => [await inventory(), await bench.timeline(), await ledger()];
    const before = await state();

    const { code, stdout, stderr } = await qualify('--json');
    expect(stdout || stderr).toMatch(/^\{/);
    const { checks } = JSON.parse(stdout) as { checks: { status: string }[] };
    expect(checks.filter(({ status }) => status === 'fail')).toMatchObject([
      { name: 'Policies', detail: expect.stringContaining('switchyard-governance is missing') },
      { name: 'Ledger', detail: 'A cluster-editor can write the ledger.' },
    ]);
    expect(code).toBe(1);
    expect(await state()).toEqual(before);
  });
});
