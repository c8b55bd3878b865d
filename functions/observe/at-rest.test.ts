import { onFleet, type Fleet } from '../../test/support/in-process/fleet.ts';
import { jest } from '@jest/globals';
import { parseConfig } from '../../infra/charts/config/load.ts';
import { findCondition } from '../../shared/conditions/conditions.ts';
import { healthOf } from '../../shared/fleet/health.ts';
import { observationOf } from '../../shared/fleet/observation.ts';
import { leases, nodes, pods } from '../../shared/kube/kinds.ts';
import { devices } from '../../shared/resources/kinds.ts';
import { MemoryClient } from '../../test/support/in-process/memory-client.ts';

const { probeIntervalSeconds, networkReadSeconds } = parseConfig({}, 'The defaults').config;
const config = { probeIntervalSeconds, networkReadSeconds };

const deviceOf = (fleet: Fleet, name = fleet.first) => fleet.runtime.api.store.get(devices, name);
const loginsOf = async (fleet: Fleet) =>
  (await fleet.control<{ logins: number }[]>('/devices')).map(({ logins }) => logins);
const outagesOf = (fleet: Fleet) =>
  deviceOf(fleet).status!.facts!.filter(({ type }) => type.includes('.unreachable.'));
const untilReady = (fleet: Fleet, reason: string, seconds: number) =>
  fleet.eventually(
    () => expect(findCondition(deviceOf(fleet), 'Ready')?.reason).toBe(reason),
    seconds,
  );

// With no head start, no login falls due by chance within a case.
beforeEach(() => void jest.spyOn(Math, 'random').mockReturnValue(0));
afterEach(() => jest.spyOn(Math, 'random').mockRestore());

it(
  'a resting switch has at most 15 logins in an hour, and is still read in full',
  onFleet(
    async (fleet) => {
      await fleet.wait(600);
      // The readiness checks of the first switch fail, and so fall due in the second hour.
      for (let hour = 0; hour < 2; hour++) {
        const before = await loginsOf(fleet);
        await fleet.wait(3600);
        const counts = (await loginsOf(fleet)).map((count, index) => count - before[index]!);
        expect(Math.max(...counts)).toBeLessThanOrEqual(15);
        expect(Math.min(...counts)).toBeGreaterThanOrEqual(11);
      }
    },
    {
      switches: 2,
      faults: { 'site-1': ['stack', 'port-channel-uplinks', 'cdp-only', 'bundle-mode'] },
      config,
    },
  ),
  300_000,
);

it(
  'so has a switch that speaks only gRPC',
  onFleet(
    async (fleet) => {
      await fleet.wait(30);
      const before = await loginsOf(fleet);
      await fleet.wait(3600);
      const counts = (await loginsOf(fleet)).map((count, index) => count - before[index]!);
      expect(Math.max(...counts)).toBeLessThanOrEqual(15);
      expect(Math.min(...counts)).toBeGreaterThanOrEqual(5);
    },
    { switches: 2, kinds: { 'site-1': 'eos', 'site-2': 'sonic' }, config },
  ),
  300_000,
);

it(
  'an outage, a hung service, a reboot and another chassis each show at the next probe',
  onFleet(
    async (fleet) => {
      const rest = async () => {
        await fleet.inject();
        await untilReady(fleet, 'Enrolled', 30);
        await fleet.wait(40);
        const before = await loginsOf(fleet);
        await fleet.wait(20);
        expect(await loginsOf(fleet)).toEqual(before);
      };
      for (const [fault, reason, seconds] of [
        ['offline', 'Unreachable', 11],
        ['restconf-hung', 'Unreachable', 19],
        ['wrong-serial', 'IdentityMismatch', 11],
      ] as const) {
        await rest();
        await fleet.inject(fault);
        await untilReady(fleet, reason, seconds);
      }

      await rest();
      const bootOf = () => healthOf(fleet.node(), deviceOf(fleet))?.bootTime;
      const [booted, outages] = [bootOf(), outagesOf(fleet).length];
      await fleet.control(`/devices/${fleet.first}/timings`, { rebootMs: 1 });
      await fleet.inject('power-cycle');
      await fleet.eventually(() => expect(bootOf()).not.toBe(booted), 12);
      expect(outagesOf(fleet)).toHaveLength(outages);
    },
    { config },
  ),
);

it(
  'an edit of labels costs observe no write of the Node and no login',
  onFleet(
    async (fleet) => {
      await fleet.wait(30);
      const state = async () => [
        observationOf(fleet.node(), deviceOf(fleet)),
        await loginsOf(fleet),
      ];
      const before = await state();
      await fleet.patch(devices, fleet.first, { spec: { labels: { rack: 'r1' } } });
      await fleet.wait(30);
      expect(fleet.node().metadata.labels).toMatchObject({ rack: 'r1' });
      expect(await state()).toEqual(before);
    },
    { config },
  ),
);

it(
  'a Pod on a resting switch has its applications read at once',
  onFleet(
    async (fleet) => {
      await fleet.wait(30);
      const [before = 0] = await loginsOf(fleet);
      await fleet.runtime.client.create(pods, {
        metadata: { namespace: 'switchyard-apps', name: 'sensor' },
        spec: { nodeName: fleet.first, containers: [] },
      });
      await fleet.eventually(
        async () => expect((await loginsOf(fleet))[0]).toBeGreaterThan(before + 2),
        5,
      );
    },
    { config },
  ),
);

it.each([
  ['with the cabling rule', {}],
  ['without it', { checks: { cabling: false } }],
])('no reboot is granted on pings alone of a peer that takes no login, %s', (_name, plan) =>
  onFleet(
    async (fleet) => {
      await fleet.wait(30);
      await fleet.setFaults('site-2', 'authorization-refused');
      await fleet.wait(30);
      expect(findCondition(fleet.node('site-2'), 'Ready')?.status).toBe('True');
      await fleet.start(plan);
      await fleet.until({ managerAdmission: { reason: 'AdmissionBlocked' } });
      expect(await fleet.reboots()).toEqual([0, 0]);

      await fleet.setFaults('site-2');
      await fleet.untilPhase('Succeeded');
    },
    { switches: 2, config },
  )(),
);

const setStatus = (fleet: Fleet, status: object) =>
  fleet.runtime.client.patch(
    devices,
    deviceOf(fleet).metadata,
    { status },
    {
      type: 'merge',
      subresource: 'status',
    },
  );

it(
  'a link that fails after the reading for a grant shows within three minutes',
  onFleet(
    async (fleet) => {
      const health = () => healthOf(fleet.node(), deviceOf(fleet));
      const since = new Date().toISOString();
      await setStatus(fleet, { neighborCheck: { grant: 'g', since, switches: [fleet.first] } });
      await fleet.eventually(
        () => expect(health()).toMatchObject({ readFor: since, missing: [] }),
        20,
      );
      await fleet.inject('uplink-down');
      await fleet.eventually(() => expect(health()?.missing).not.toEqual([]), 195);
    },
    { config },
  ),
);

it(
  "a refused login shows at the next probe of a switch in its ring's wait",
  onFleet(
    async (fleet) => {
      await setStatus(fleet, { maintenanceSession: { phase: 'Acknowledged', rebootOver: true } });
      await fleet.wait(30);
      await fleet.inject('authorization-refused');
      await fleet.eventually(
        () => expect(findCondition(fleet.node(), 'Ready')?.status).toBe('False'),
        11,
      );
    },
    { config },
  ),
);

it(
  'a silence that an overloaded observe hears, or its own, is not announced as an outage',
  onFleet(
    async (fleet) => {
      await fleet.inject('restconf-hung');
      // Every timer now fires a second late.
      for (let second = 0; second < 40; second++) {
        jest.setSystemTime(Date.now() + 1000);
        await fleet.wait(1);
      }
      expect(findCondition(fleet.node(), 'Ready')?.status).toBe('True');

      // What the Node controller does once the Lease has lapsed.
      const node = structuredClone(fleet.node());
      findCondition(node, 'Ready')!.status = 'Unknown';
      await fleet.runtime.client.update(nodes, node, 'status');
      await fleet.eventually(() => {
        jest.setSystemTime(Date.now() + 1000);
        expect(findCondition(deviceOf(fleet), 'Ready')?.reason).toBe('ObservationStale');
      }, 5);
      expect(outagesOf(fleet)).toEqual([]);

      await untilReady(fleet, 'Unreachable', 30);
      expect(outagesOf(fleet)).toHaveLength(1);
    },
    { config },
  ),
);

it(
  'renewals that the API server keeps waiting do not follow each other without a break',
  onFleet(
    async (fleet) => {
      const update = fleet.runtime.client.update.bind(fleet.runtime.client);
      let renewals = 0;
      const slow = jest.spyOn(MemoryClient.prototype, 'update');
      slow.mockImplementation(async (resource, ...rest) => {
        if (resource === leases) {
          renewals++;
          await new Promise((resolve) => setTimeout(resolve, 9000));
        }
        return update(resource, ...rest);
      });
      await fleet.wait(190).finally(() => slow.mockRestore());
      // Each takes 9 s, and the next is due after 8 s more.
      expect(renewals).toBeGreaterThanOrEqual(9);
      expect(renewals).toBeLessThanOrEqual(12);
    },
    { config: { ...config, probeIntervalSeconds: 2 } },
  ),
);
