import { namespaced } from '../kube/kinds.ts';
import type { CiscoDevice } from './cisco-device.ts';
import type { Rollout } from './rollout.ts';
import type { Upgrade } from './upgrade.ts';

const OPS = 'ops.cisco.vk/v1alpha1';

export const devices = namespaced<CiscoDevice>('cisco.vk/v1alpha1', 'CiscoDevice', 'ciscodevices');
export const rollouts = namespaced<Rollout>(OPS, 'IOSXESoftwareRollout', 'iosxesoftwarerollouts');
export const upgrades = namespaced<Upgrade>(OPS, 'IOSXESoftwareUpgrade', 'iosxesoftwareupgrades');
