import { labFleet } from '../../infra/local/lab/fleet.ts';
import { judge, type Evidence } from './evidence.ts';

const FLEET = labFleet(5);
const UPGRADED = { name: 'berlin-01', up: true, version: '17.15.04.0.4112.1', reboots: 1 };

function timelineOf(...entries: string[]) {
  return entries.map((entry) => {
    const [device, event] = entry.split(' ');
    return { device, event };
  }) as Evidence['timeline'];
}

describe("the demo's verdict", () => {
  it('counts the switches that were down together', () => {
    const timeline = timelineOf(
      'amsterdam-01 down',
      'berlin-01 down',
      'amsterdam-01 up',
      'amsterdam-02 down',
    );
    expect(judge({ switches: [UPGRADED], timeline }, FLEET, '17.15.04')).toContain(
      'Most down at one time: 2,',
    );
  });

  it.each([{ up: false }, { reboots: 2 }, { version: '17.12.04' }])('fails on %j', (change) => {
    const evidence = { switches: [{ ...UPGRADED, ...change }], timeline: [] };
    expect(() => judge(evidence, FLEET, '17.15.04')).toThrow('reports success, but berlin-01');
  });

  it('fails when a site had two switches down', () => {
    const timeline = timelineOf('amsterdam-01 down', 'amsterdam-02 down');
    expect(() => judge({ switches: [], timeline }, FLEET, '17.15.04')).toThrow('down together');
  });
});
