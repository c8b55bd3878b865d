import * as z from 'zod';
import { SLOTS } from './upgrade-fields.ts';

export const LEDGER_KEY = 'ledger.json';

const reservation = z.strictObject({
  state: z
    .enum(['Reserved', 'Bound', 'Granted', 'Revoked'])
    .describe('Switchyard writes only Reserved: the upgrade records the grant.'),
  slot: z.enum(SLOTS),
  ticket: z.int().describe('The grant that this reservation backs.'),
  namespace: z.string(),
  deviceName: z.string(),
  deviceUID: z.string(),
  campaignName: z.string().describe('Empty for the maintenance of a Device.'),
  scopes: z
    .array(z.string())
    .describe(
      'What the slot counts against: the fleet, each protected label, and each risk group.',
    ),
});

export const ledgerSchema = z.strictObject({
  version: z.literal('v1'),
  uid: z.string().describe("The UID of the ledger's own ConfigMap."),
  reservations: z
    .record(z.string(), reservation)
    .describe(
      "Keyed by the UID of the switch's IOSXESoftwareUpgrade, or of a Device with the id of its maintenance.",
    ),
});

export type Ledger = z.infer<typeof ledgerSchema>;
export type Reservation = z.infer<typeof reservation>;
