import { z } from 'zod';
import type { ModuleSettings } from '../../../shared/runtime/modules.ts';
import { onboardingShape } from './onboarding.ts';

const enabled = (what: string): z.ZodDefault<z.ZodBoolean> =>
  z.boolean().default(false).describe(what);

const onboarding = z.strictObject({
  enabled: enabled('Provision blank switches, and configure them over gNMI.'),
  ...onboardingShape,
});

const sites = z.strictObject({
  enabled: enabled('Keep credentials and add-ons for site clusters.'),
});

export const modulesSchema = z.strictObject(
  { onboarding: onboarding.prefault({}), sites: sites.prefault({}) },
  { error: ({ input }) => (Array.isArray(input) ? 'write NAME: {enabled: true}' : undefined) },
);

/** Only the modules that are on, each with its settings. */
export function resolveModules(config: z.infer<typeof modulesSchema>): ModuleSettings {
  return Object.fromEntries(
    Object.entries(config).flatMap(([name, { enabled, ...settings }]) =>
      enabled ? [[name, settings]] : [],
    ),
  );
}
