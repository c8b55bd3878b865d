import { campaignFacts } from './campaign.ts';
import { deviceFacts } from './device.ts';
import { drainFacts } from './drain.ts';
import { onboardingFacts } from './onboarding.ts';
import { siteFacts } from './site.ts';
import { trustFacts } from './trust.ts';
import { upgradeFacts } from './upgrade.ts';

/** Left without an annotation, since subscribers get their types from what is inferred here. */
export const FACT_TYPES = [
  ...Object.values(deviceFacts),
  ...Object.values(campaignFacts),
  ...Object.values(upgradeFacts),
  ...Object.values(drainFacts),
  ...Object.values(trustFacts),
  ...Object.values(onboardingFacts),
  ...Object.values(siteFacts),
];
