import { resourcePath, type ApiRequest } from '../../shared/kube/client.ts';
import { serviceAccounts } from '../../shared/kube/kinds.ts';
import type { ObjectKey, Resource } from '../../shared/kube/objects.ts';

export type Manifest = { metadata: ObjectKey & Record<string, unknown> } & Record<string, unknown>;

/** Requests as values, so that one can be made under several identities. */
export const send = {
  create: (resource: Resource, object: Manifest, subresource?: string): ApiRequest => ({
    method: 'POST',
    path: subresource
      ? resourcePath(resource, object.metadata, subresource)
      : resourcePath(resource, { namespace: object.metadata.namespace }),
    body: { apiVersion: resource.apiVersion, kind: resource.kind, ...object },
  }),
  /** A list is a JSON patch, and anything else a merge patch. */
  patch: (resource: Resource, key: ObjectKey, body: object, subresource?: string): ApiRequest => ({
    method: 'PATCH',
    path: resourcePath(resource, key, subresource),
    contentType: `application/${Array.isArray(body) ? 'json' : 'merge'}-patch+json`,
    body,
  }),
  status: (resource: Resource, key: ObjectKey, status: object): ApiRequest =>
    send.patch(resource, key, { status }, 'status'),
  delete: (resource: Resource, key: Partial<ObjectKey>): ApiRequest => ({
    method: 'DELETE',
    path: resourcePath(resource, key),
  }),
};

export const tokenFor = (key: ObjectKey, spec: object): ApiRequest =>
  send.create(
    serviceAccounts,
    { apiVersion: 'authentication.k8s.io/v1', kind: 'TokenRequest', metadata: { ...key }, spec },
    'token',
  );

export const boundTo = (name: string, uid?: string): object => ({
  boundObjectRef: { apiVersion: 'v1', kind: 'Pod', name, uid },
});

/** A DELETE with a body ignores its query, so it says so in both. */
export function asDryRun(request: ApiRequest): ApiRequest {
  const options = request.body as object | undefined;
  const body = request.method === 'DELETE' ? { ...options, dryRun: ['All'] } : options;
  return { ...request, body, query: { ...request.query, dryRun: 'All' } };
}
