import { campaignFacts } from './campaign.ts';
import { deviceFacts } from './device.ts';
import type { FactType } from './fact-type.ts';
import { trustFacts } from './trust.ts';
import { upgradeFacts } from './upgrade.ts';

export const FACT_TYPES: readonly Omit<FactType, 'of'>[] = [
  ...Object.values(deviceFacts),
  ...Object.values(campaignFacts),
  ...Object.values(upgradeFacts),
  ...Object.values(trustFacts),
];
