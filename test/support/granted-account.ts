import type { Connection } from '../../shared/kube/connection.ts';
import * as kinds from '../../shared/kube/kinds.ts';
import { serviceAccountToken, type TestCluster } from './control-plane.ts';
import { eventually } from './eventually.ts';

type Rule = Required<
  Pick<NonNullable<kinds.Role['rules']>[0], 'apiGroups' | 'resources' | 'verbs'>
>;

/** Creates a namespace, and in it the ServiceAccount `app` with these rights and no others. */
export async function grantedAccount(
  { client, plane }: TestCluster,
  namespace: string,
  rules: [Rule, ...Rule[]],
): Promise<Connection> {
  const metadata = { namespace, name: 'app' };
  await client.create(kinds.namespaces, { metadata: { name: namespace } });
  await client.create(kinds.serviceAccounts, { metadata });
  await client.create(kinds.roles, { metadata, rules });
  await client.create(kinds.roleBindings, {
    metadata,
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'app' },
    subjects: [{ kind: 'ServiceAccount', ...metadata }],
  });

  const [{ apiGroups, resources, verbs }] = rules;
  const spec = {
    user: `system:serviceaccount:${namespace}:app`,
    resourceAttributes: { namespace, group: apiGroups[0], resource: resources[0], verb: verbs[0] },
  };
  await eventually(async () => {
    const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
    const review = await client.call({ method: 'POST', path, body: { spec } });
    expect(review).toMatchObject({ status: { allowed: true } });
  });

  const authorization = `Bearer ${await serviceAccountToken(plane, namespace, 'app')}`;
  return {
    server: plane.server,
    tls: { ca: plane.caCertificate },
    headers: () => Promise.resolve({ authorization }),
  };
}
