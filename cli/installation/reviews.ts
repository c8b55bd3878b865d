import type { KubeClient } from '../../shared/kube/client.ts';
import { apiGroupOf, type Resource } from '../../shared/kube/objects.ts';

export interface Access {
  readonly verb: string;
  readonly resource: Resource;
  readonly namespace?: string;
  readonly name?: string;
}

export interface Subject {
  readonly user: string;
  readonly groups: readonly string[];
}

/** Asks the API server whether the subject, or else the caller, has this access. Nothing is stored. */
export async function review(
  client: KubeClient,
  { resource, ...access }: Access,
  subject?: Subject,
): Promise<{ allowed: boolean; reason?: string }> {
  const resourceAttributes = { ...access, group: apiGroupOf(resource), resource: resource.plural };
  const { status } = await client.call<{ status: { allowed: boolean; reason?: string } }>({
    method: 'POST',
    path: `/apis/authorization.k8s.io/v1/${subject ? '' : 'self'}subjectaccessreviews`,
    body: { spec: { ...subject, resourceAttributes } },
  });
  return status;
}

export async function username(client: KubeClient): Promise<string> {
  const { status } = await client.call<{ status: { userInfo: { username: string } } }>({
    method: 'POST',
    path: '/apis/authentication.k8s.io/v1/selfsubjectreviews',
    body: {},
  });
  return status.userInfo.username;
}
