import type { Cause } from '../../shared/conditions/conditions.ts';
import { shortDigestOf } from '../../shared/hashing/digest.ts';
import { hasStatus } from '../../shared/kube/errors.ts';
import { kubeEvents } from '../../shared/kube/kinds.ts';
import { secondTime, type KubeObject, type Resource } from '../../shared/kube/objects.ts';
import type { Context } from '../../shared/runtime/context.ts';

/** Records a Warning Event, named after its content so that a repeat adds none. */
export async function warn(
  { client, log }: Context,
  { apiVersion, kind }: Resource,
  { metadata: { namespace, name, uid } }: KubeObject,
  { reason, message }: Cause,
): Promise<void> {
  const time = secondTime(new Date());
  try {
    await client.create(kubeEvents, {
      metadata: {
        namespace: namespace ?? 'default',
        name: `${uid}.${shortDigestOf([reason, message])}`,
      },
      involvedObject: { apiVersion, kind, namespace, name, uid },
      type: 'Warning',
      reason,
      message,
      source: { component: 'switchyard-apps' },
      firstTimestamp: time,
      lastTimestamp: time,
      count: 1,
    });
  } catch (error) {
    // A terminating namespace takes no Events, and its Pods must still leave their switches.
    if (!hasStatus(error, 409)) log.warn({ err: error, kind, name, reason }, 'event not recorded');
  }
}
