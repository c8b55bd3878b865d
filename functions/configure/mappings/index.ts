import type { Certificate } from '../../../shared/resources/network/certificate.ts';
import { certificates } from '../../../shared/resources/network/kinds.ts';
import type { Mapping } from '../mapping.ts';
import { bgpPeerMapping } from './bgp-peer.ts';
import { bgpMapping } from './bgp.ts';
import { interfaceMapping } from './interface.ts';

const certificateMapping: Mapping<Certificate> = {
  resource: certificates,
  supported: ['id', 'secretRef'],
  inPlace: {
    reason: 'ServedAtProvisioning',
    message: 'It is served to the boot script. A switch that is running is not given it.',
  },
  claim: () => 'the certificate',
  settings: () => [],
};

/** In the order of creation: a kind may refer to those before it. */
export const MAPPINGS: readonly Mapping[] = [
  certificateMapping,
  interfaceMapping,
  bgpMapping,
  bgpPeerMapping,
];
