import { CloudEvent, type CloudEventV1 } from 'cloudevents';
import type { RecordedFact } from '../../shared/facts/outbox.ts';
import { formatKey, type Resource } from '../../shared/kube/objects.ts';
import { EVENT_SOURCE, facetExtension, hintType, type HintData } from '../catalog/hints.ts';
import type { Hint } from './hint.ts';

/** What an event says about its object. */
export interface Subject {
  readonly resource: Resource;
  readonly namespace?: string;
  readonly name: string;
  readonly uid: string;
  readonly resourceVersion: string;
  readonly extensions: Record<string, string | undefined>;
}

export function hintEvent({ subject, change, facets, at, count }: Hint): CloudEvent<HintData> {
  const { resource, uid, resourceVersion } = subject;
  // One version of an object can be due many times.
  const occasion = change === 'due' ? `-${at}-${count ?? 0}` : '';
  return new CloudEvent({
    ...attributesOf(subject),
    ...Object.fromEntries(facets.map((facet) => [facetExtension(facet), 'true'])),
    id: `${uid}-${resourceVersion}-${change}${occasion}`,
    type: hintType(resource, change),
    time: new Date(at).toISOString(),
    data: { ...referenceTo(subject), resourceVersion },
  });
}

export function factEvent(subject: Subject, fact: RecordedFact): CloudEvent<object> {
  return new CloudEvent({
    ...attributesOf(subject),
    id: `${subject.uid}-${fact.sequence}`,
    type: fact.type,
    time: fact.time,
    sequence: String(fact.sequence),
    partitionkey: subject.uid,
    data: { ...fact.data, object: referenceTo(subject) },
  });
}

function attributesOf(subject: Subject): Partial<CloudEventV1<never>> {
  const { resource, namespace, name } = subject;
  const extensions = Object.entries({
    ...subject.extensions,
    kind: resource.kind,
    namespace,
    name,
  });
  return {
    ...Object.fromEntries(extensions.filter(([, value]) => value !== undefined)),
    source: EVENT_SOURCE,
    subject: formatKey(subject),
    datacontenttype: 'application/json',
  };
}

function referenceTo({
  resource,
  namespace,
  name,
  uid,
}: Subject): Omit<HintData, 'resourceVersion'> {
  return { apiVersion: resource.apiVersion, kind: resource.kind, namespace, name, uid };
}
