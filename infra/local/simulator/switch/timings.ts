import { z } from 'zod';

const DAY_MS = 86_400_000;
const duration = z.number().min(0).max(DAY_MS);

const timingsSchema = z.strictObject({
  /** The least time that a transfer takes, however small the image. */
  transferMs: duration,
  /** From the end of a transfer to `validated`. */
  installMs: duration,
  /** From an accepted Activate to the outage. */
  activateMs: duration,
  /** The length of the outage. */
  rebootMs: duration,
  /** How long an application is INSTALLING. */
  appInstallMs: duration,
  /** Each other change of an application's state, and its wait for an address. */
  appStepMs: duration,
});

export const timingOverridesSchema = timingsSchema.partial();

export type Timings = z.infer<typeof timingsSchema>;

export const DEFAULT_TIMINGS: Timings = {
  transferMs: 300,
  installMs: 300,
  activateMs: 300,
  rebootMs: 2000,
  appInstallMs: 300,
  appStepMs: 20,
};
