import type { Settings } from '../../runtime/settings.ts';
import { match, type Guard } from './guard.ts';

export function accountGuards(settings: Settings): Guard[] {
  const workers = JSON.stringify([settings.appHosting.name, settings.networkManagement.name]);
  return [
    {
      name: 'token-secrets',
      matches: [match('v1', ['secrets'], 'CREATE', 'UPDATE')],
      namespaces: settings.deviceNamespaces,
      rules: [
        {
          deny: `object.?type.orValue('') == 'kubernetes.io/service-account-token' && object.metadata.?annotations[?'kubernetes.io/service-account.name'].orValue('') in ${workers}`,
          message: 'A reserved account has no token Secret. Use a ServiceAccount of your own.',
        },
      ],
    },
  ];
}
