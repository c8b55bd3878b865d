import type { SimulatedSwitch } from './switch.ts';

export interface Login {
  username: string;
  password: string;
}

export interface LoginRefusal {
  kind: 'unauthenticated' | 'forbidden';
  message: string;
}

/** Why the switch turns this caller away, if it does. Checked on every request. */
export function refuseLogin(
  device: SimulatedSwitch,
  expected: Login,
  offered: Login,
): LoginRefusal | undefined {
  if (device.reachability !== 'serving') {
    return { kind: 'unauthenticated', message: 'The authentication service is not available' };
  }
  const matches = offered.username === expected.username && offered.password === expected.password;
  if (!matches || device.has('wrong-password')) {
    return { kind: 'unauthenticated', message: 'Authentication failed' };
  }
  if (device.has('authorization-refused')) {
    return { kind: 'forbidden', message: 'Authorization failed' };
  }
  return undefined;
}
