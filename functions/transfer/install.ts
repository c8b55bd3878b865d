import { secretsOf, withSwitch } from '../../shared/campaigns/switch-session.ts';
import { Blocked } from '../../shared/conditions/blocked.ts';
import type { InstallResult } from '../../shared/devices/gnoi-os.ts';
import type { CiscoDevice } from '../../shared/resources/cisco-device.ts';
import type { Upgrade } from '../../shared/resources/upgrade.ts';
import type { Context } from '../../shared/runtime/context.ts';
import { View } from '../../shared/runtime/view.ts';
import { imageOpener } from './source.ts';

export async function installImage(
  context: Context,
  upgrade: Upgrade,
  device: CiscoDevice,
  onPercent: (percent: number) => void,
): Promise<InstallResult> {
  const { targetVersion, imageSource, installTimeoutSeconds } = upgrade.spec;
  const view = new View(context.client);
  const openImage = await imageOpener(upgrade, secretsOf(view, context), context.settings);
  const deadline = AbortSignal.timeout(installTimeoutSeconds * 1000);
  try {
    return await withSwitch(context, view, device, ({ os }) =>
      os.install({
        version: targetVersion,
        sha256: imageSource.sha256 ?? '',
        openImage,
        onProgress: (sent, size) =>
          onPercent(size ? Math.min(99, Math.floor((100 * sent) / size)) : 0),
        signal: AbortSignal.any([deadline, context.stopping]),
      }),
    );
  } catch (error) {
    if (!deadline.aborted) throw error;
    throw new Blocked(
      'InstallTimeout',
      `The transfer took longer than installTimeoutSeconds (${installTimeoutSeconds}). Use a nearer source, or a plan with a longer limit.`,
    );
  }
}
