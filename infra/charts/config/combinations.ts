import type { Installation } from './installation.ts';

/** Settings that are each valid, and wrong together. */
export function invalidCombinations({ config, settings }: Installation): string[] {
  const problems: string[] = [];
  if (config.gnoi.enableSoftwareUpgrade && settings.networkManagement.accessMode !== 'readWrite') {
    problems.push(
      'gnoi.enableSoftwareUpgrade: needs topology.workerAccounts.networkManagement.accessMode: readWrite; set that, or turn upgrades off',
    );
  }
  if (config.gnoi.enableSoftwareUpgrade && config.gnoi.disabled) {
    problems.push(
      'gnoi.enableSoftwareUpgrade: cannot work with gnoi.disabled; turn one of them off',
    );
  }
  const reserved = [settings.systemNamespace, settings.policy.namespace];
  const dedicated = {
    deviceNamespaces: settings.deviceNamespaces,
    leaseNamespace: [settings.leaseNamespace],
  };
  for (const [key, names] of Object.entries(dedicated)) {
    for (const name of names.filter(
      (each) => reserved.includes(each) || each.startsWith('kube-'),
    )) {
      problems.push(`${key}: ${name} is a system namespace; use a dedicated one`);
    }
  }
  return [...problems, ...sharedNames(settings)];
}

function sharedNames(settings: Installation['settings']): string[] {
  const names = Object.entries({
    'topology.policy.name': settings.policy.name,
    'topology.ledger.name': settings.ledger.name,
    'topology.workerAccounts.appHosting.serviceAccountName': settings.appHosting.name,
    'topology.workerAccounts.networkManagement.serviceAccountName': settings.networkManagement.name,
  });
  return names.flatMap(([key, name], index) => {
    const earlier = names.slice(0, index).find(([, other]) => other === name);
    return earlier ? `${key}: "${name}" is also ${earlier[0]}; give each its own name` : [];
  });
}
