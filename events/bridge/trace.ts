import { shortDigestOf } from '../../shared/hashing/digest.ts';
import type { ObjectMeta } from '../../shared/kube/objects.ts';
import { ANNOTATION, LABEL } from '../../shared/resources/names.ts';
import { parseTraceparent, type Trace } from '../../shared/runtime/trace.ts';

const NOT_SAMPLED = '00';

/**
 * The trace that an object names, or else that of its campaign or device, whose UID is the id. It
 * is read off the object alone, so it survives any restart and costs no write.
 */
export function traceOf({ uid, labels, annotations }: ObjectMeta): Trace {
  const root = labels?.[LABEL.campaignUid] ?? annotations?.[ANNOTATION.deviceUid] ?? uid;
  const digits = root.replaceAll('-', '');
  const id = /^[0-9a-f]{32}$/.test(digits) ? digits : shortDigestOf(root, 32);
  return parseTraceparent(annotations?.[ANNOTATION.traceparent]) ?? { id, flags: NOT_SAMPLED };
}

/** An event that is sent again keeps its traceparent. */
export function traceparentOf({ id, flags }: Trace, eventId: string): string {
  return `00-${id}-${shortDigestOf(eventId, 16)}-${flags}`;
}
