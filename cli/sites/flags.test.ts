import { checkFlags, httpsUrl, labelList } from './flags.ts';

const site = { namespace: 'sites', cluster: 'oslo' };

it.each([
  [{ token: true, kubeconfig: 'f' }, '--token needs --pullmode'],
  [{ token: true, pullmode: true }, 'needs --management-cluster-url'],
  [{ pullmode: true, kubeconfig: 'f' }, 'comes from KUBECONFIG'],
  [{ kubeconfig: 'f', serviceAccountToken: true }, 'needs --fleet-cluster-context'],
  [{}, 'Say how to reach the site'],
] as const)('refuses %j', (flags, message) => {
  expect(() => checkFlags({ ...site, ...flags })).toThrow(message);
});

it('warns of a flag that has no effect', () => {
  expect(checkFlags({ ...site, kubeconfig: 'f', sveltosNamespace: 'x' })).toEqual([
    '--sveltos-namespace has no effect without --pullmode.',
  ]);
});

it.each(['hub:6443', 'hub.example.com', 'http://hub', 'https://', 'https://me:pw@hub'])(
  'refuses the URL %s',
  (url) => expect(() => httpsUrl(url)).toThrow('scheme https://'),
);

it('trims labels, and refuses a pair without exactly one =', () => {
  expect(labelList(' a = b, example.com/c=')).toEqual({ a: 'b', 'example.com/c': '' });
  for (const text of ['a', 'a=b=c', 'a=b,', 'a=b c'])
    expect(() => labelList(text)).toThrow('not a label');
});
