import type { FunctionDefinition } from '../shared/runtime/definition.ts';
import { access } from './access/definition.ts';
import { apps } from './apps/definition.ts';
import { audit } from './audit/definition.ts';
import { campaign } from './campaign/definition.ts';
import { configure } from './configure/definition.ts';
import { delivery } from './delivery/definition.ts';
import { drain } from './drain/definition.ts';
import { enroll } from './enroll/definition.ts';
import { ledger } from './ledger/definition.ts';
import { observe } from './observe/definition.ts';
import { onboarding } from './onboarding/definition.ts';
import { profile } from './profile/definition.ts';
import { projection } from './projection/definition.ts';
import { record } from './record/definition.ts';
import { siteAccess } from './site-access/definition.ts';
import { tokenRenewal } from './token-renewal/definition.ts';
import { transfer } from './transfer/definition.ts';
import { upgradeStep } from './upgrade-step/definition.ts';
import { ztp } from './ztp/definition.ts';

export const FUNCTIONS: readonly FunctionDefinition[] = [
  projection,
  audit,
  access,
  campaign,
  ledger,
  record,
  delivery,
  drain,
  observe,
  upgradeStep,
  transfer,
  onboarding,
  configure,
  ztp,
  enroll,
  apps,
  tokenRenewal,
  profile,
  siteAccess,
];
