import { InvalidArgumentError } from 'commander';
import type { Connection } from '../../shared/kube/connection.ts';
import type { Labels } from '../../shared/kube/objects.ts';
import { DNS_LABEL, isLabel } from '../../shared/labels/syntax.ts';

/** What a command takes from its surroundings. */
export interface Terminal {
  readonly management: () => Promise<Connection>;
  readonly say: (message: string) => void;
}

export interface SiteOptions {
  readonly namespace: string;
  readonly cluster: string;
}

export interface RegisterOptions extends SiteOptions {
  readonly labels?: Labels;
  readonly shard?: string;
  readonly kubeconfig?: string;
  readonly fleetClusterContext?: string;
  readonly serviceAccountToken?: true;
  readonly pullmode?: true;
  readonly token?: true;
  readonly managementClusterUrl?: string;
  readonly sveltosNamespace?: string;
  readonly image?: string;
}

export function dnsName(text: string): string {
  if (text.length <= 63 && DNS_LABEL.test(text)) return text;
  throw new InvalidArgumentError('Use at most 63 lowercase letters, digits and dashes.');
}

export function httpsUrl(text: string): string {
  if (/^https:\/\/[^\s@?#]+$/.test(text) && URL.canParse(text)) return text;
  throw new InvalidArgumentError(
    'Give a URL with the scheme https://, such as https://hub.example.com:6443.',
  );
}

export function labelList(text: string): Labels {
  if (text.trim() === '') return {};
  return Object.fromEntries(
    text.split(',').map((pair) => {
      const [key = '', value, ...rest] = pair.split('=').map((part) => part.trim());
      if (value !== undefined && rest.length === 0 && isLabel(key, value)) return [key, value];
      throw new InvalidArgumentError(`"${pair}" is not a label. Write key=value,key=value.`);
    }),
  );
}

/** Throws if the flags contradict each other. Returns a warning for each that has no effect. */
export function checkFlags(options: RegisterOptions): string[] {
  const { pullmode, token, kubeconfig, fleetClusterContext, serviceAccountToken } = options;
  const isPush = kubeconfig !== undefined || fleetClusterContext !== undefined;
  const mistakes: [unknown, string][] = [
    [token && !pullmode, '--token needs --pullmode. Add it, or leave --token out.'],
    [
      token && !options.managementClusterUrl,
      '--token needs --management-cluster-url: the address at which the site reaches this API server.',
    ],
    [
      pullmode && (isPush || serviceAccountToken),
      '--pullmode takes no --kubeconfig, --fleet-cluster-context or --service-account-token. The management cluster comes from KUBECONFIG.',
    ],
    [
      !pullmode && !isPush,
      'Say how to reach the site: with --kubeconfig, --fleet-cluster-context or --pullmode.',
    ],
    [
      serviceAccountToken && !fleetClusterContext,
      '--service-account-token needs --fleet-cluster-context.',
    ],
  ];
  const mistake = mistakes.find(([holds]) => holds);
  if (mistake) throw new Error(mistake[1]);
  const { managementClusterUrl, sveltosNamespace, image } = options;
  const pullOnly = {
    '--management-cluster-url': managementClusterUrl,
    '--sveltos-namespace': sveltosNamespace,
    '--image': image,
  };
  return Object.entries(pullOnly).flatMap(([flag, value]) =>
    value && !pullmode ? [`${flag} has no effect without --pullmode.`] : [],
  );
}
