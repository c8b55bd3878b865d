import { findCondition } from '../../shared/conditions/conditions.ts';
import { configMaps, nodes } from '../../shared/kube/kinds.ts';
import { devices, upgrades } from '../../shared/resources/kinds.ts';
import { LABEL, TAINT } from '../../shared/resources/names.ts';
import { budgets, fleet } from '../../test/support/campaign-fixture.ts';
import { World } from '../../test/support/campaign-world.ts';
import { forecastCampaign, isForecastDue } from './forecast-input.ts';

const SWITCHES = fleet({ canary: 1, berlin: 2, paris: 2 });
const inSite = (site: string) => ({ matchLabels: { [LABEL.site]: site } });
const source = (name: string, priority: number, deviceSelector?: object) => ({
  name,
  priority,
  deviceSelector,
  url: `https://${name}.example/x`,
});
const image = (...sources: object[]) => ({
  image: { sha256: 'a'.repeat(64), imageFamily: 'cat9k', sources },
});
const night = { name: 'night', timeZone: 'Europe/Berlin', start: '22:00', end: '04:00' };

const started = (plan: object = {}) => new World(SWITCHES).start('c', SWITCHES, plan);
const statusOf = (world: World) => world.rollout('c').status!;
const factsOf = (world: World) => statusOf(world).facts!.map(({ type }) => type.split('.')[3]);
const signed = { requestedBy: 'desk', requestedAt: '2026-03-02T12:00:00Z' };

describe('planning', () => {
  it.each<[string, object]>([
    ['matches no CiscoDevice', { targets: { selector: inSite('nowhere') } }],
    [
      'matches 5 devices. Narrow it, or raise targets.maxTargets (now 4).',
      { targets: { selector: {}, maxTargets: 4 } },
    ],
    ['Cohort c9300 has no canary', { canaries: [{ name: 'c9500', devices: ['canary-1'] }] }],
    ['Canary stranger is not a target', { canaries: [{ name: 'c9300', devices: ['stranger'] }] }],
    ['listed twice', { canaries: [{ name: 'c9300', devices: ['canary-1', 'canary-1'] }] }],
    ['image-family=isr', { image: { ...image(source('a', 0)).image, imageFamily: 'isr' } }],
    ['Exactly one image source', image(source('a', 0), source('b', 1))],
    ['Exactly one image source', image(source('a', 0, inSite('berlin')))],
    [
      'berlin-1, berlin-2: image sources tie',
      image(source('a', 0), source('b', 1, inSite('berlin')), source('c', 1, inSite('berlin'))),
    ],
    [
      'Source b selects on name',
      image(source('a', 0), source('b', 1, { matchLabels: { name: 'x' } })),
    ],
    [
      'no budget on topology.cisco.vk/rack',
      { budgets: { domains: [{ topologyKey: 'topology.cisco.vk/rack', maxUnavailable: 1 }] } },
    ],
    ['Give three numbers', { targetVersion: '17.15' }],
    [
      'unknown time zone "Europe/Atlantis"',
      { windows: [{ ...night, timeZone: 'Europe/Atlantis' }] },
    ],
    ['lasts 300 s, and one upgrade takes 600 s', { windows: [{ ...night, end: '22:05' }] }],
    [
      'canary-1, paris-1, paris-2: in none of the windows',
      { windows: [{ ...night, deviceSelector: inSite('berlin') }] },
    ],
    ['peerLabel must be a protected key', { checks: { peerLabel: 'pair' } }],
  ])('fails, with nothing reserved, and says "%s"', (cause, plan) => {
    const world = new World(SWITCHES);
    const rollout = world.plan('c', SWITCHES, plan);
    expect(rollout.status).toMatchObject({
      phase: 'Failed',
      message: expect.stringContaining(cause),
    });
    expect(findCondition(rollout, 'Ready')).toMatchObject({
      status: 'False',
      reason: 'PlanningFailed',
    });
    expect([world.all(upgrades), world.reservations()]).toEqual([[], []]);
  });

  it('refuses a target outside the fleet', () => {
    const world = new World(SWITCHES, (name) => ({ [LABEL.managed]: String(name !== 'paris-2') }));
    expect(world.plan('c', SWITCHES).status?.message).toContain('paris-2: not in the fleet');
  });

  it('waits for a guarded Node, and plans a switch that is merely down', () => {
    const world = new World(SWITCHES);
    const node = world.get(nodes, 'berlin-1');
    world.put(nodes, { ...node, spec: { taints: [TAINT.guard] } });
    world.down.add('paris-1');
    expect(findCondition(world.plan('c', SWITCHES), 'Planned')).toMatchObject({
      status: 'False',
      reason: 'TargetsGuarded',
    });
    world.put(nodes, node);
    expect(statusOf(world.settle())).toMatchObject({
      phase: 'AwaitingApproval',
      counts: { total: 5 },
    });
  });

  it('takes the matching source of the lowest priority, and the fallback only where none matches', () => {
    const sources = image(
      source('far', 0),
      source('near', 5, inSite('berlin')),
      source('slow', 9, inSite('berlin')),
    );
    const { targets } = new World(SWITCHES).plan('c', SWITCHES, sources).status!.frozenPlan!;
    expect(targets.map(({ deviceName, source: name }) => `${deviceName} ${name}`)).toEqual([
      'berlin-1 near',
      'berlin-2 near',
      'canary-1 far',
      'paris-1 far',
      'paris-2 far',
    ]);
  });

  it('hashes the rollout, its plan, the policy and the targets', () => {
    const hash = (prepare: (world: World) => unknown = () => 0, plan = {}, labels = {}) => {
      const world = new World(SWITCHES, () => labels);
      world.setPolicy({});
      prepare(world);
      return world.plan('c', SWITCHES, plan).status!.frozenPlan!.hash;
    };
    expect(hash()).toBe(hash());
    const shiftUid = (world: World) => world.setPolicy({});
    const others = [
      hash(shiftUid),
      hash(undefined, { targetVersion: '17.15.5' }),
      hash(undefined, {}, { [LABEL.zone]: 'moved' }),
    ];
    expect(new Set([hash(), ...others]).size).toBe(4);
    expect(hash((world) => world.setPolicy({ globalMaxUnavailable: 5 }))).not.toBe(hash(shiftUid));
  });

  it('changes nothing before approval, nor for the approval of another hash', () => {
    const world = new World(SWITCHES);
    world.plan('c', SWITCHES);
    world
      .edit('c', {
        approval: { planHash: `sha256:${'0'.repeat(64)}`, approvedBy: 'a', approvedAt: '' },
      })
      .settle();
    expect(statusOf(world)).toMatchObject({
      phase: 'AwaitingApproval',
      approval: { valid: false },
    });
    expect(world.all(upgrades)).toEqual([]);
  });

  it('keeps the status small for 1,000 targets, with the rest in immutable pages', () => {
    const all = fleet({ a: 250, b: 250, c: 250, d: 250 });
    const world = new World(all).start('c', all.slice(0, 1), {
      targets: { selector: {}, maxTargets: 1000 },
      ...budgets(20, 5, 20),
    });
    const { frozenPlan, targets, counts } = statusOf(world);
    expect([
      frozenPlan!.targets.length,
      targets!.length,
      counts!.total,
      world.all(upgrades).length,
    ]).toEqual([100, 100, 1000, 1000]);
    expect(frozenPlan!.pages!.map(({ name }) => world.get(configMaps, name).immutable)).toEqual(
      Array(5).fill(true),
    );
    expect(JSON.stringify(world.rollout('c')).length).toBeLessThan(128 * 1024);
    expect(world.stage().step().holders('transfer')).toHaveLength(20);
  });
});

describe('waves', () => {
  it('waits for the canary of every cohort', () => {
    const world = new World(SWITCHES, (name): Record<string, string> =>
      name.startsWith('paris') ? { [LABEL.cohort]: 'c9500' } : {},
    );
    world
      .start('c', SWITCHES, {
        canaries: [
          { name: 'c9300', devices: ['canary-1'] },
          { name: 'c9500', devices: ['paris-1'] },
        ],
      })
      .stage();
    expect(world.finish(world.upgradeOf('canary-1')).wait(1).settle().granted()).toHaveLength(1);
    expect(world.step().holders('transfer')).toEqual(['berlin-1', 'berlin-2', 'paris-2']);
  });

  it('pauses after the canaries until a resume that comes later', () => {
    const world = started({ pauseAfterCanary: true }).control('c', { pause: false }).run();
    expect(findCondition(world.rollout('c'), 'CanaryResumeRequired')?.status).toBe('True');
    expect(statusOf(world)).toMatchObject({ phase: 'Paused', progress: '1/5' });
    expect(factsOf(world.control('c', { pause: false }).settle().run())).toEqual([
      'planned',
      'approved',
      'canaries-passed',
      'paused',
      'resumed',
      'succeeded',
    ]);
  });

  it('lets claimed work end in a pause, and releases the rest', () => {
    const world = started().pastCanary();
    world.claim(world.upgradeOf('paris-1'));
    expect(statusOf(world.control('c', { pause: true }).settle()).control).toMatchObject({
      pausePending: true,
      paused: false,
    });
    expect(world.reservations()).toMatchObject([{ deviceName: 'paris-1' }]);
    expect(statusOf(world.run())).toMatchObject({
      phase: 'Paused',
      progress: '2/5',
      control: { effectiveRevision: 1 },
    });
  });

  it('runs each wave only once the gate has released it, and stops on a hold', () => {
    const world = started({ gate: { name: 'change-desk' } });
    expect([statusOf(world).phase, world.granted()]).toEqual(['Paused', []]);
    expect(
      statusOf(
        world
          .edit('c', { gate: { releasedWave: 0, ...signed } })
          .settle()
          .run(),
      ).progress,
    ).toBe('1/5');
    expect(
      world
        .edit('c', { gate: { releasedWave: 1, hold: true, ...signed } })
        .settle()
        .granted(),
    ).toEqual([]);
    expect(
      statusOf(
        world
          .edit('c', { gate: { releasedWave: 1, ...signed } })
          .settle()
          .run(),
      ).phase,
    ).toBe('Succeeded');
    expect(
      statusOf(world)
        .facts!.filter(({ type }) => type.includes('gate-waiting'))
        .map(({ data }) => data),
    ).toEqual([{ wave: 0 }, { wave: 1 }]);
  });
});

describe('windows', () => {
  it('stages by day, and reboots each site in its own night', () => {
    const tokyo = {
      ...night,
      name: 'tokyo',
      timeZone: 'Asia/Tokyo',
      deviceSelector: inSite('paris'),
    };
    const berlin = { ...night, deviceSelector: inSite('berlin') };
    const world = started({
      windows: [
        tokyo,
        berlin,
        { ...night, name: 'noon', start: '12:00', end: '14:00', deviceSelector: inSite('canary') },
      ],
    }).run();
    expect(world.all(upgrades).filter(({ status }) => status?.stagedVersion)).toHaveLength(5);
    expect(world.upgradeOf('berlin-1').status?.managerAdmission).toMatchObject({
      reason: 'WaitingForWindow',
      revisit: { at: '2026-03-02T21:00:00.000Z' },
    });
    expect(world.wait(3600).settle().holders('unavailability')).toEqual(['paris-1', 'paris-2']);
    expect(
      world
        .run()
        .wait(8 * 3600)
        .settle()
        .holders('unavailability'),
    ).toEqual(['berlin-1', 'berlin-2']);
  });

  it('starts no reboot that would outlast the window, by the longest one seen', () => {
    const world = started({ windows: [{ ...night, start: '13:00', end: '14:00' }] }).stage();
    world.claim(world.granted()[0]!);
    world.wait(2000).step().stage();
    expect([statusOf(world).measured?.longestRebootSeconds, world.granted()]).toEqual([2000, []]);
  });

  it('starts nothing outside the maintenance window', () => {
    const world = started({
      maintenanceWindow: { notBefore: '2026-03-02T13:00:00Z', notAfter: '2026-03-02T14:00:00Z' },
    });
    expect(world.granted()).toEqual([]);
    expect(world.wait(3600).settle().granted()).toHaveLength(1);
    expect(findCondition(world.wait(3601).settle().rollout('c'), 'Blocked')?.reason).toBe(
      'WindowClosed',
    );
    expect(world.reservations()).toEqual([]);
  });
});

describe('PrepareOnly', () => {
  const prepared = () => started({ strategy: 'PrepareOnly' }).run();
  const receiptsOf = (world: World) => ({
    planHash: statusOf(world).frozenPlan!.hash,
    receipts: statusOf(world).receipts!,
  });
  const activation = {
    approvedBy: 'a',
    approvedAt: '',
    notBefore: '2026-03-02T13:00:00Z',
    notAfter: '2026-03-02T14:00:00Z',
  };

  it('stages every switch, keeps them locked, and reboots them within the approved period', () => {
    const world = prepared();
    expect(statusOf(world)).toMatchObject({ phase: 'Paused', progress: '0/5' });
    expect(world.all(devices).filter(({ status }) => status?.topologyLock)).toHaveLength(5);
    expect(
      world
        .edit('c', { activationApproval: { ...receiptsOf(world), ...activation } })
        .settle()
        .granted(),
    ).toEqual([]);
    expect(world.wait(3600).settle().holders('unavailability')).toEqual(['canary-1']);
    expect(statusOf(world.run()).phase).toBe('Succeeded');
  });

  it('does not reboot into something other than what the receipt names', () => {
    const world = prepared();
    world
      .edit('c', { activationApproval: { ...receiptsOf(world), ...activation } })
      .report(world.upgradeOf('canary-1'), { stagedVersion: '17.15.04.1' });
    expect(world.wait(3600).settle().target('c', 'canary-1').reason).toBe('ReceiptMismatch');
  });

  it('lets go after a cancel only once the preparation is invalidated', () => {
    const world = prepared().control('c', { cancel: true }).settle();
    expect(statusOf(world).phase).toBe('Cancelling');
    world
      .edit('c', {
        preparationInvalidation: { ...receiptsOf(world), ...signed, reason: 'Wrong image.' },
      })
      .settle();
    expect([statusOf(world).phase, world.upgradeOf('paris-1').status?.phase]).toEqual([
      'Cancelled',
      'PreparedInvalidated',
    ]);
  });
});

describe('the forecast', () => {
  const foresee = (switches: string[], plan: object, world = new World(switches)) => {
    const rollout = world.plan('c', switches, {
      estimates: { transferSeconds: 100, rebootSeconds: 600 },
      ...plan,
    });
    const remaining = rollout.status!.frozenPlan!.targets.map((target) => ({ target }));
    const outlook = forecastCampaign(
      { rollout, policy: world.governance().policy!, members: world.members(), remaining },
      world.now,
    );
    return { ...outlook, seconds: outlook.finish && (outlook.finish - world.now.getTime()) / 1000 };
  };

  it('adds up the canary, its soak and the rounds of the tightest site', () => {
    const { seconds, limitedBy } = foresee(fleet({ canary: 1, berlin: 4, paris: 1 }), {
      ...budgets(3, 1),
      health: { canarySoakSeconds: 50, waveSoakSeconds: 0 },
    });
    expect([seconds, limitedBy]).toEqual([
      100 + 600 + 50 + 100 + 4 * 600,
      `maxUnavailable of 1 for ${LABEL.site}=berlin`,
    ]);
  });

  it('spreads over the nights that it needs', () => {
    const { finish, limitedBy } = foresee(fleet({ berlin: 4 }), {
      ...budgets(1, 1),
      windows: [{ ...night, end: '22:25' }],
    });
    expect([new Date(finish!).toISOString(), limitedBy]).toEqual([
      '2026-03-03T21:20:00.000Z',
      'window night',
    ]);
  });

  it('has no finish when a switch that is down fills a budget', () => {
    const world = new World([...SWITCHES, 'paris-9']);
    world.down.add('paris-9');
    expect(foresee(SWITCHES, budgets(3, 1), world)).toMatchObject({
      seconds: undefined,
      limitedBy: expect.stringContaining('paris'),
    });
  });

  it('gives the order in which the ledger then reboots', () => {
    const switches = fleet({ canary: 1, berlin: 2, paris: 5, rome: 3 });
    const world = new World(switches).start('c', switches, budgets(2, 1));
    const actual = [];
    for (world.stage(); world.granted().length > 0; world.step().stage())
      actual.push(world.holders('unavailability'));
    const rounds = new Map<number, string[]>();
    for (const { deviceName, at } of foresee(switches, budgets(2, 1)).reboots)
      rounds.set(at, [...(rounds.get(at) ?? []), deviceName].sort());
    expect([...rounds.values()]).toEqual(actual);
  });

  it.each([
    [5, 61, true],
    [5000, 199, false],
    [5000, 201, true],
  ])('in a fleet of %i, is it due again after %i s: %s', (fleetSize, seconds, isDue) => {
    const world = started().stage();
    const rollout = structuredClone(world.rollout('c'));
    const forecast = rollout.status!.forecast!;
    expect(forecast.fleetSize).toBe(SWITCHES.length);
    forecast.fleetSize = fleetSize;
    const now = new Date(Date.parse(forecast.computedAt) + seconds * 1000);
    expect(isForecastDue(rollout, [], now)).toBe(isDue);
  });

  it('is made again from measured times while the campaign runs', () => {
    const world = started(budgets(1, 1)).stage();
    world.claim(world.granted()[0]!);
    world.wait(30).step().stage().wait(61).settle();
    const { measured, forecast } = statusOf(world);
    expect(measured?.rebootSeconds).toBe(30);
    expect((Date.parse(forecast!.expectedFinish!) - world.now.getTime()) / 1000).toBeCloseTo(
      4 * 30,
      -1,
    );
  });
});
