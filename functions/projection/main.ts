import type { ReceivedEvent } from '../../shared/cloudevents/receive.ts';
import { identityLeaseKey, nodeNameOf } from '../../shared/fleet/binding.ts';
import { formatKey, parseKey } from '../../shared/kube/objects.ts';
import type { CiscoDevice } from '../../shared/resources/cisco-device.ts';
import { devices } from '../../shared/resources/kinds.ts';
import { LEASE_FAMILY } from '../../shared/resources/names.ts';
import { converge } from '../../shared/runtime/converge.ts';
import { serve } from '../../shared/runtime/serve.ts';
import { decideEnrollment } from './decide.ts';
import { readEnrollment } from './state.ts';

await serve('projection', (context) => {
  const { client, settings } = context;

  async function search(matches: (device: CiscoDevice) => boolean): Promise<string[]> {
    const lists = await Promise.all(
      settings.deviceNamespaces.map((namespace) => client.list(devices, { namespace })),
    );
    return lists.flatMap(({ items }) =>
      items.filter(matches).map(({ metadata }) => formatKey(metadata)),
    );
  }

  /** The devices that may be waiting for this Node name or identity to come free. */
  const waitingFor = (name: string | undefined): Promise<string[]> =>
    search((device) => {
      const identity = device.spec.physicalIdentity;
      return (
        nodeNameOf(device) === name ||
        (!!identity && identityLeaseKey(settings, identity).name === name)
      );
    });

  async function keysFor({ type, extensions }: ReceivedEvent): Promise<string[]> {
    const { kind, name, device, devicenamespace = '' } = extensions;
    if (kind === 'ConfigMap') return search(() => true);
    const owner =
      device && settings.deviceNamespaces.includes(devicenamespace)
        ? [`${devicenamespace}/${device}`]
        : [];
    const freed =
      kind === 'Node'
        ? !device || type.includes('.deleted.')
        : extensions.family === LEASE_FAMILY.identity && type.includes('.deleted.');
    return freed ? [...owner, ...(await waitingFor(name))] : owner;
  }

  return {
    keysFor,
    reconcile: (key) =>
      converge(context, async (view) => {
        const device = await view.get(devices, parseKey(key));
        return device
          ? decideEnrollment(await readEnrollment(view, settings, device), new Date())
          : [];
      }),
  };
});
