import { overviewOf } from '../../cli/overview/overview.ts';
import { devices, rollouts, upgrades } from '../../shared/resources/kinds.ts';
import type { World } from './campaign-world.ts';

/** It would retitle a terminal, clear it, reverse a line, and run in a page or a spreadsheet. */
export const HOSTILE = '=1+1 \u001b]0;x\u0007\u009b2J\u202e<img src=x onerror=alert(1)>\n| [a](b)';

/** What a command would read of the world, whose devices get the status that projection gives. */
export function snapshotOf(world: World, fault = 'It does not answer.') {
  const condition = (type: string, holds: boolean, reason: string, message = '') => ({
    ...{ type, reason, message },
    status: holds ? 'True' : 'False',
    lastTransitionTime: world.now.toISOString(),
  });
  return {
    rollouts: world.all(rollouts),
    upgrades: world.all(upgrades),
    devices: world.all(devices).map((device) => {
      const isDown = world.down.has(device.metadata.name);
      const status = {
        ...device.status,
        phase: isDown ? 'Error' : 'Ready',
        softwareVersion: '17.12.4',
        unreachableSince: isDown ? world.now.toISOString() : undefined,
        conditions: [
          isDown
            ? condition('Ready', false, 'Unreachable', fault)
            : condition('Ready', true, 'Enrolled'),
          condition('Enrolled', true, 'Enrolled'),
        ],
      };
      return { ...device, status };
    }),
  };
}

export const look = (world: World, fault?: string) =>
  overviewOf(snapshotOf(world, fault), world.now);
