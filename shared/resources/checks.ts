import { z } from 'zod';
import { between, labelKey } from './fields.ts';

const names = z.array(z.string().min(1).max(128)).max(64);

/** What is asked of a switch before its reboot, and after. */
export const checksSchema = z.object({
  flash: z.boolean().default(true).describe('Require room for the image before it is sent.'),
  redundancy: z
    .boolean()
    .default(true)
    .describe('Require the standby supervisor, and every peer, to be healthy before a reboot.'),
  peerLabel: labelKey
    .default('topology.cisco.vk/redundancy-domain')
    .describe('Switches that share a value of this label are peers.'),
  network: z
    .boolean()
    .default(true)
    .describe(
      'Require interfaces, BGP sessions and LLDP neighbours to return before the slot is released.',
    ),
  tolerance: z
    .object({
      interfaces: between(0, 1000).default(0),
      bgpSessions: between(0, 1000).default(0),
      lldpNeighbors: between(0, 1000).default(0),
    })
    .prefault({})
    .describe('How many of each may stay away.'),
  deadlineSeconds: between(5, 86400)
    .default(300)
    .describe('How long they have, from the time the switch is back.'),
});

/** Named things that must be up before the reboot and after it, whatever the tolerance. */
export const requiredNetworkSchema = z.object({
  requiredInterfaces: names.optional().describe('Interface names.'),
  requiredNeighbors: names.optional().describe('BGP neighbour addresses or LLDP device ids.'),
});

export type Checks = z.infer<typeof checksSchema>;
