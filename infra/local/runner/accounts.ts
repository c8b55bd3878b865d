import { jobs, secrets } from '../../../shared/kube/kinds.ts';
import { apiGroupOf, type Resource } from '../../../shared/kube/objects.ts';
import { brokers, deployments, jobSinks, services, triggers } from './kinds.ts';

export interface Rule {
  readonly apiGroups: string[];
  readonly resources: string[];
  readonly verbs: string[];
}

/** One of Knative's own ServiceAccounts, with what the runner does under it. */
export interface Account {
  readonly namespace: string;
  readonly name: string;
  readonly rules: Rule[];
}

const READ = ['get', 'list', 'watch'];
const WRITE = ['create', 'update', 'patch', 'delete'];

function allow(resource: Resource, verbs: string[], subresource = ''): Rule {
  return { apiGroups: [apiGroupOf(resource)], resources: [resource.plural + subresource], verbs };
}

const reconcile = (resource: Resource): Rule[] => [
  allow(resource, READ),
  allow(resource, ['update'], '/status'),
];

export const ACCOUNTS = {
  serving: {
    namespace: 'knative-serving',
    name: 'controller',
    rules: [...reconcile(services), allow(deployments, [...READ, ...WRITE])],
  },
  eventing: {
    namespace: 'knative-eventing',
    name: 'eventing-controller',
    rules: [...[brokers, triggers, jobSinks].flatMap(reconcile), allow(services, READ)],
  },
  webhook: {
    namespace: 'knative-eventing',
    name: 'eventing-webhook',
    rules: [allow(jobs, ['create'])],
  },
  jobSink: {
    namespace: 'knative-eventing',
    name: 'job-sink',
    rules: [allow(jobs, ['create']), allow(secrets, ['create'])],
  },
} satisfies Record<string, Account>;

/** Knative adds these to the built-in `edit` role, which matters to anything that audits RBAC. */
export const EDITOR_RULES = [services, brokers, triggers, jobSinks].map((resource) =>
  allow(resource, [...READ, ...WRITE]),
);

export function identityOf({ namespace, name }: Account): [user: string, groups: string[]] {
  return [
    `system:serviceaccount:${namespace}:${name}`,
    ['system:serviceaccounts', `system:serviceaccounts:${namespace}`],
  ];
}
