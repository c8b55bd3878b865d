import { createHash } from 'node:crypto';
import { resourcePath, type KubeClient } from '../../../../shared/kube/client.ts';
import { hasStatus } from '../../../../shared/kube/errors.ts';
import { jobs, secrets, type Job } from '../../../../shared/kube/kinds.ts';
import type { Draft } from '../../../../shared/kube/objects.ts';
import { jobSinks, type JobSink } from '../kinds.ts';
import { structuredJson, type Event } from './event.ts';

const EVENT_VOLUME = 'jobsink-event';
const EVENT_PATH = '/etc/jobsink-event';
const MAX_PREFIX_LENGTH = 30;

/** Starts the event's Job, unless it exists. */
export async function startJob(client: KubeClient, sink: JobSink, event: Event): Promise<void> {
  const { source = '', id = '' } = event.attributes;
  let job: Job;
  try {
    job = await client.create(jobs, jobFor(sink, source + id));
  } catch (error) {
    if (hasStatus(error, 409) && error.reason === 'AlreadyExists') return;
    throw error;
  }
  const { namespace, name, uid } = job.metadata;
  await client.create(secrets, {
    metadata: {
      namespace,
      name,
      labels: sinkLabel(sink),
      ownerReferences: [{ apiVersion: jobs.apiVersion, kind: jobs.kind, name, uid }],
    },
    immutable: true,
    data: { event: Buffer.from(structuredJson(event)).toString('base64') },
  });
}

/** Throws what the API server would answer to the sink's Jobs. */
export async function dryRunJob(client: KubeClient, sink: JobSink): Promise<void> {
  await client.call({
    method: 'POST',
    path: resourcePath(jobs, { namespace: sink.metadata.namespace }),
    query: { dryRun: 'All' },
    body: { apiVersion: jobs.apiVersion, kind: jobs.kind, ...jobFor(sink, sink.metadata.uid) },
  });
}

function jobFor(sink: JobSink, eventKey: string): Draft<Job> {
  const { namespace, name: sinkName, uid } = sink.metadata;
  const { metadata, spec } = sink.spec.job;
  const name = jobName(sinkName, eventKey);
  const pod = spec.template.spec;
  const containers = pod.containers.map((container) => ({
    ...container,
    env: [...(container.env ?? []), { name: 'K_EVENT_PATH', value: EVENT_PATH }],
    volumeMounts: [
      ...(container.volumeMounts ?? []),
      { name: EVENT_VOLUME, mountPath: EVENT_PATH, readOnly: true },
    ],
  }));
  const volumes = [...(pod.volumes ?? []), { name: EVENT_VOLUME, secret: { secretName: name } }];
  // Knative names the plural as the owner's kind, so deleting a sink leaves its Jobs.
  const owner = { apiVersion: jobSinks.apiVersion, kind: jobSinks.plural, name: sinkName, uid };
  return {
    metadata: {
      namespace,
      name,
      labels: { ...metadata?.labels, ...sinkLabel(sink) },
      annotations: metadata?.annotations,
      ownerReferences: [owner],
    },
    spec: { ...spec, template: { ...spec.template, spec: { ...pod, containers, volumes } } },
  };
}

/** At most 63 characters. A sink name that must be cut goes into the hash. */
function jobName(sinkName: string, eventKey: string): string {
  const hashed = sinkName.length > MAX_PREFIX_LENGTH ? sinkName + eventKey : eventKey;
  const digest = createHash('md5').update(hashed).digest('hex');
  return `${sinkName.slice(0, MAX_PREFIX_LENGTH)}-${digest}`;
}

function sinkLabel(sink: JobSink): Record<string, string> {
  return { 'sinks.knative.dev/job-sink-name': sink.metadata.name };
}
