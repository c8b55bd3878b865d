import { LABEL } from '../../resources/names.ts';
import type { Settings } from '../../runtime/settings.ts';
import { COLLECTOR, type Callers } from './callers.ts';
import {
  all,
  any,
  changed,
  CREATING,
  DELETING,
  diffs,
  field,
  label,
  literal,
  NAME,
  NAMESPACE,
  not,
  unchanged,
  UPDATING,
} from './cel.ts';
import { isObject } from './governance.ts';
import { match, type Guard } from './guard.ts';

const WRITES = [match('v1', ['configmaps'], 'CREATE', 'UPDATE', 'DELETE')];

/** The ConfigMaps in which functions keep state: the checkpoint, verdicts, access records and plan pages. */
export function recordGuards(settings: Settings, callers: Callers): Guard[] {
  const { name, systemNamespace, deviceNamespaces } = settings;
  const named = (kind: string): string =>
    all(
      `${NAMESPACE} == ${literal(systemNamespace)}`,
      `${NAME}.startsWith(${literal(`${name}-${kind}-`)})`,
    );
  const [verdict, access] = [named('verdict'), named('access')];
  const checkpoint = isObject(settings.checkpoint);
  const retiring = all(DELETING, callers.installer);
  const page = any(
    `${label('oldObject', LABEL.campaignUid)} != ''`,
    all(CREATING, `${label('object', LABEL.campaignUid)} != ''`),
  );
  return [
    {
      name: 'records',
      matches: WRITES,
      namespaces: [systemNamespace],
      when: all(any(verdict, access, checkpoint), not(COLLECTOR)),
      variables: diffs('content'),
      rules: [
        {
          deny: verdict,
          unless: any(callers.is('audit'), retiring),
          message:
            'Only the audit writes its verdict. Remove the grant that the finding names, and the verdict follows.',
        },
        {
          deny: access,
          unless: any(callers.is('access'), retiring),
          message:
            'Only the access function writes its record. Change accessMode in switchyard.yaml, and apply the manifests.',
        },
        {
          deny: checkpoint,
          unless: any(
            callers.is('bridge'),
            all(UPDATING, unchanged('content')),
            all(any(DELETING, unchanged('content')), callers.installer),
          ),
          message: 'Only the bridge writes the fact checkpoint. Leave its data out.',
        },
      ],
    },
    {
      name: 'plan-pages',
      matches: WRITES,
      namespaces: deviceNamespaces,
      label: LABEL.campaignUid,
      when: not(COLLECTOR),
      variables: diffs('metadata', 'labels'),
      rules: [
        {
          deny: any(
            not(UPDATING),
            changed('labels', LABEL.campaignUid),
            not(unchanged('metadata')),
          ),
          unless: callers.is('campaign'),
          message:
            'Only the campaign function keeps the pages of a plan. Create or delete the rollout instead.',
        },
        {
          deny: CREATING,
          unless: `${field('object', 'immutable', 'false')} == true`,
          message: 'A page of a plan never changes. Create it with immutable: true.',
        },
      ],
    },
    {
      name: 'record-writers',
      matches: WRITES,
      when: callers.reserved,
      rules: [
        {
          unless: any(
            all(callers.is('ledger'), any(isObject(settings.policy), isObject(settings.ledger))),
            all(callers.is('bridge'), checkpoint),
            all(callers.is('audit'), verdict),
            all(callers.is('access'), access),
            all(callers.is('campaign'), `${NAMESPACE} in ${literal(deviceNamespaces)}`, page),
          ),
          message: "This ConfigMap is not this account's. Leave it to its owner.",
        },
      ],
    },
  ];
}
