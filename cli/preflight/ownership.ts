import { CUSTOM_RESOURCES } from '../../infra/charts/crds.ts';
import { listSome } from '../../shared/conditions/conditions.ts';
import type { KubeClient } from '../../shared/kube/client.ts';
import * as kinds from '../../shared/kube/kinds.ts';
import { apiGroupOf, formatKey } from '../../shared/kube/objects.ts';
import { devices } from '../../shared/resources/kinds.ts';
import { LABEL } from '../../shared/resources/names.ts';
import { activeIn } from '../../shared/runtime/modules.ts';
import type { Settings } from '../../shared/runtime/settings.ts';
import { admissionBindings, admissionPolicies } from '../../shared/trust/kinds.ts';
import { findPolicies } from '../installation/find.ts';
import { crds, deployments, KNATIVE_KINDS, SAFEGUARD_KINDS } from '../installation/kinds.ts';
import { review, username, type Access } from '../installation/reviews.ts';
import { fail, pass, type Result } from './result.ts';

export async function checkCrds(client: KubeClient, settings: Settings): Promise<Result> {
  const found = await Promise.all(
    activeIn(settings, CUSTOM_RESOURCES).map(({ resource }) =>
      client.get(crds, { name: `${resource.plural}.${apiGroupOf(resource)}` }),
    ),
  );
  const present = found.filter((crd) => crd !== undefined);
  const foreign = present.filter(
    ({ metadata }) => metadata.labels?.[LABEL.partOf] !== 'switchyard',
  );
  if (foreign.length === 0)
    return pass(present.length > 0 ? "Those that exist are Switchyard's." : 'None exists yet.');
  return fail(
    `Another controller installed ${foreign.map(({ metadata }) => metadata.name).join(', ')}.`,
    `Retire that controller. Then label each CRD ${LABEL.partOf}=switchyard, to take it over.`,
  );
}

/** `own` is the policy of our installation, if there is one. */
export async function checkSoleInstallation(
  client: KubeClient,
  own?: kinds.ConfigMap,
): Promise<Result> {
  const others = (await findPolicies(client)).filter(
    ({ metadata }) => metadata.uid !== own?.metadata.uid,
  );
  if (others.length === 0)
    return pass(own ? `Its policy is ${formatKey(own.metadata)}.` : 'There is none yet.');
  return fail(
    `Another installation has the policy ${others.map(({ metadata }) => formatKey(metadata)).join(', ')}.`,
    'Retire it, since two ledgers cannot keep one budget.',
  );
}

function identitiesOf(settings: Settings): Record<string, string> {
  return {
    name: settings.name,
    systemNamespace: settings.systemNamespace,
    leaseNamespace: settings.leaseNamespace,
    'topology.policy.namespace': settings.policy.namespace,
    'topology.policy.name': settings.policy.name,
    'topology.ledger.name': settings.ledger.name,
    'topology.workerAccounts.appHosting.serviceAccountName': settings.appHosting.name,
    'topology.workerAccounts.networkManagement.serviceAccountName': settings.networkManagement.name,
  };
}

export function judgeIdentities(installed: Settings, wanted: Settings): Result {
  const next = identitiesOf(wanted);
  const changes = Object.entries(identitiesOf(installed))
    .filter(([key, value]) => next[key] !== value)
    .map(([key, value]) => `${key} from "${value}" to "${next[key] ?? ''}"`);
  return changes.length === 0
    ? pass('The configuration changes none.')
    : fail(
        `The configuration would change ${changes.join(', ')}.`,
        'Restore the installed names, or run switchyard retire and install anew.',
      );
}

/** No function could let go of a device in a namespace that is no longer served. */
export async function checkDroppedNamespaces(
  client: KubeClient,
  installed: Settings,
  wanted: Settings,
): Promise<Result> {
  const dropped = installed.deviceNamespaces.filter(
    (each) => !wanted.deviceNamespaces.includes(each),
  );
  const lists = await Promise.all(dropped.map((namespace) => client.list(devices, { namespace })));
  const stranded = lists.flatMap(({ items }) => items.map(({ metadata }) => formatKey(metadata)));
  return stranded.length === 0
    ? pass('The configuration drops none that has devices.')
    : fail(
        `The configuration would strand ${listSome(stranded)}.`,
        'Delete those devices first, or keep their namespace in deviceNamespaces.',
      );
}

/** No such kind is served. Admission knows an installer by the verb `install` on it. */
const installations = kinds.clusterScoped('switchyard.dev/v1', 'Installation', 'installations');

const APPLIED_KINDS = [
  crds,
  kinds.namespaces,
  kinds.configMaps,
  kinds.serviceAccounts,
  kinds.roles,
  kinds.roleBindings,
  kinds.clusterRoles,
  kinds.clusterRoleBindings,
  admissionPolicies,
  admissionBindings,
  deployments,
  ...SAFEGUARD_KINDS,
  ...KNATIVE_KINDS,
];

export async function checkRights(client: KubeClient, { name, policy }: Settings): Promise<Result> {
  const needed: Access[] = [
    { verb: 'install', resource: installations, name },
    { verb: 'topology', resource: kinds.configMaps, ...policy },
    // Without the list, a second installation could go unseen.
    { verb: 'list', resource: kinds.configMaps },
    ...['escalate', 'bind'].flatMap((verb) =>
      [kinds.roles, kinds.clusterRoles].map((resource) => ({ verb, resource })),
    ),
    ...['get', 'create', 'patch'].flatMap((verb) =>
      APPLIED_KINDS.map((resource) => ({ verb, resource })),
    ),
  ];
  const answers = await Promise.all(needed.map((access) => review(client, access)));
  const lacking = needed
    .filter((_access, index) => !answers[index]?.allowed)
    .map(({ verb, resource }) => `${verb} ${resource.plural}`);
  const caller = await username(client);
  return lacking.length === 0
    ? pass(`${caller} may apply the manifests.`)
    : fail(
        `${caller} may not ${listSome(lacking, 8)}.`,
        'Install as a cluster admin, or grant these rights.',
      );
}
