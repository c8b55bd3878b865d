import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { KubeObject } from '../../shared/kube/objects.ts';

const LOG = 'audit.log';

/** A write, as the API server itself recorded it. */
export interface AuditedWrite {
  verb: 'create' | 'update' | 'patch' | 'delete';
  requestURI: string;
  requestReceivedTimestamp: string;
  userAgent: string;
  user: { username: string; groups: string[] };
  objectRef: { resource: string; subresource?: string; namespace?: string; name: string };
  requestObject?: KubeObject;
  responseStatus: { code: number };
}

/** The API server's flags for a log of every write but the heartbeats. */
export async function auditFlags(dir: string) {
  const policy = join(dir, 'audit-policy.json');
  const rules = [
    { level: 'None', verbs: ['patch'], namespaces: ['kube-node-lease'] },
    { level: 'Request', verbs: ['create', 'update', 'patch', 'delete'] },
    { level: 'None' },
  ];
  const header = { apiVersion: 'audit.k8s.io/v1', kind: 'Policy' };
  await writeFile(policy, JSON.stringify({ ...header, omitStages: ['RequestReceived'], rules }));
  return [`--audit-policy-file=${policy}`, `--audit-log-path=${join(dir, LOG)}`];
}

export async function writesSince(dir: string, since: Date) {
  const writes: AuditedWrite[] = [];
  for await (const line of createInterface(createReadStream(join(dir, LOG)))) {
    const write = JSON.parse(line) as AuditedWrite;
    if (new Date(write.requestReceivedTimestamp) >= since) writes.push(write);
  }
  return writes;
}

export const isSwitchyards = ({ userAgent }: AuditedWrite) => userAgent.startsWith('switchyard-');
