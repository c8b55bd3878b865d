import { causeOf } from '../../shared/conditions/blocked.ts';
import { GnmiClient } from '../../shared/devices/gnmi.ts';
import { readHardware, readSystem } from '../../shared/devices/openconfig.ts';
import { isPaused, phaseOf } from '../../shared/onboarding/device.ts';
import type { References } from '../../shared/onboarding/endpoint.ts';
import { isInFlight } from '../../shared/onboarding/maintenance.ts';
import type { OnboardingSettings } from '../../shared/onboarding/settings.ts';
import type { NetworkDevice } from '../../shared/resources/network/device.ts';
import { restartAskedOf } from './maintenance.ts';
import { rebootWaitEnd } from './provisioning.ts';
import type { Reading } from './state.ts';

export function needsReading(
  device: NetworkDevice,
  settings: OnboardingSettings,
  now: Date,
): boolean {
  if (isPaused(device)) return false;
  if (isInFlight(device.status?.maintenance) || restartAskedOf(device)) return true;
  if (device.metadata.deletionTimestamp) return false;
  const phase = phaseOf(device);
  return phase === 'Running' || (phase === 'Provisioned' && rebootWaitEnd(device, settings) <= now);
}

export async function readSwitch(device: NetworkDevice, references: References): Promise<Reading> {
  let gnmi: GnmiClient | undefined;
  try {
    const endpoint = await references.endpoint();
    gnmi = new GnmiClient(endpoint);
    const system = await readSystem(gnmi);
    const { lastRebootTime, readFrom } = device.status ?? {};
    // Before a restart the serial is read anew: the address may lead to another switch by now.
    const known =
      phaseOf(device) === 'Running' &&
      readFrom === device.spec.endpoint.address &&
      system.bootTime !== undefined &&
      system.bootTime === lastRebootTime &&
      !restartAskedOf(device);
    const hardware = known ? undefined : await readHardware(gnmi);
    return { answer: { ...system, loginName: endpoint.username, hardware } };
  } catch (error) {
    const { reason, message } = causeOf(error);
    return { fault: { reason, message } };
  } finally {
    gnmi?.close();
  }
}
