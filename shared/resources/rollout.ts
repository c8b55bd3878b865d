import { z } from 'zod';
import type { KubeObject } from '../kube/objects.ts';
import {
  conditions,
  facts,
  hash,
  revisit,
  time,
  username,
  withRules,
  writeOnce,
  type CelRule,
} from './fields.ts';
import { planSchema } from './rollout-plan.ts';
import {
  activationApproval,
  gate,
  preparationInvalidation,
  recoveries,
} from './rollout-requests.ts';
import { plannedTarget } from './upgrade-fields.ts';

const control = withRules(
  z.object({
    revision: z.int().min(0).describe('0 at creation. Raise it with each pause, resume or cancel.'),
    pause: z.boolean().optional(),
    cancel: z.boolean().optional().describe('Cannot be undone.'),
    requestedBy: username.optional(),
    requestedAt: time.optional(),
    reason: z.string().max(256).optional(),
  }),
  {
    rule: 'self.revision > 0 || !((has(self.pause) && self.pause) || (has(self.cancel) && self.cancel) || has(self.requestedBy) || has(self.requestedAt) || has(self.reason))',
    message: 'revision 0 carries no request. Raise revision to pause, resume or cancel.',
  },
  {
    rule: 'self.revision == 0 || (has(self.requestedBy) && has(self.requestedAt))',
    message: 'a request needs requestedBy and requestedAt',
  },
  {
    rule: 'oldSelf.hasValue() || self.revision == 0',
    optionalOldSelf: true,
    message: 'create the rollout with control: {revision: 0}',
  },
  {
    rule: 'self == oldSelf || self.revision > oldSelf.revision',
    message: 'raise revision to change control',
  },
  {
    rule: '!(has(oldSelf.cancel) && oldSelf.cancel) || (has(self.cancel) && self.cancel)',
    message: 'a cancel cannot be undone. Create a new rollout.',
  },
);

export const rolloutSpecSchema = withRules(
  z.object({
    plan: withRules(planSchema, {
      rule: 'self == oldSelf',
      message: 'the plan is immutable. Cancel this rollout and create another.',
    }),
    control,
    recoveries,
    gate: gate.optional(),
    activationApproval: activationApproval.optional(),
    preparationInvalidation: preparationInvalidation.optional(),
    approval: z
      .object({
        planHash: hash.describe('Must equal status.frozenPlan.hash.'),
        approvedBy: username,
        approvedAt: time,
      })
      .optional(),
  }),
  writeOnce('approval', 'Cancel the rollout to withdraw it.'),
  writeOnce('activationApproval', 'Cancel the rollout to withdraw it.'),
  writeOnce('preparationInvalidation', 'Create a new rollout.'),
);

/** An approval is write-once, so a wrong hash is refused before it can spoil the rollout. */
export const approvalNamesPlan: CelRule = {
  rule: '!has(self.spec.approval) || (has(self.status) && has(self.status.frozenPlan) && self.spec.approval.planHash == self.status.frozenPlan.hash)',
  message:
    'spec.approval.planHash must equal status.frozenPlan.hash. Wait for the plan, review it, and approve that hash.',
};

const slotLimits = z.object({ global: z.int(), domains: z.record(z.string(), z.int()) });

/** The stricter of a policy and a plan. */
const limits = z.object({
  transfer: slotLimits,
  unavailability: slotLimits,
  freshnessSeconds: z.int(),
});

const frozenPlan = z.object({
  hash: hash.describe('Covers the UID of the rollout, its plan, the policy and the targets.'),
  createdAt: time,
  policy: z.object({
    uid: z.string(),
    structureHash: hash.describe(
      'Covers the fleet selector, the topology keys and the budget keys.',
    ),
    limits,
  }),
  targets: z.array(plannedTarget).max(100),
});

export const TARGET_PHASES = [
  'Planned',
  'WaitingForAdmission',
  'Admitted',
  'Running',
  'Soaking',
  'Succeeded',
  'Failed',
  'Blocked',
  'Cancelling',
  'Cancelled',
] as const;

const targetStatus = z.object({
  deviceName: z.string(),
  deviceUID: z.string(),
  leafName: z.string(),
  phase: z.enum(TARGET_PHASES),
  reason: z.string().optional(),
  message: z.string().optional(),
});

const counts = z.object({
  total: z.int(),
  planned: z.int(),
  admitted: z.int(),
  inProgress: z.int(),
  succeeded: z.int(),
  failed: z.int(),
  blocked: z.int(),
  cancelled: z.int(),
});

export const rolloutStatusSchema = withRules(
  z.object({
    phase: z
      .enum([
        'AwaitingApproval',
        'Paused',
        'Executing',
        'Soaking',
        'Cancelling',
        'Succeeded',
        'Failed',
        'Cancelled',
      ])
      .optional()
      .describe('Unset while planning waits.'),
    message: z.string().optional(),
    observedGeneration: z.int().optional(),
    frozenPlan: frozenPlan.optional(),
    effectivePolicy: z
      .object({ epoch: z.int(), policyHash: hash, limits })
      .optional()
      .describe('The lowest limits since the plan froze. Each edit of the policy starts an epoch.'),
    approval: z.object({ planHash: hash, valid: z.boolean(), reason: z.string() }).optional(),
    openWave: z.int().optional().describe('The last wave that may run.'),
    canarySettledAtRevision: z
      .int()
      .optional()
      .describe('A resume needs a larger control revision than this.'),
    control: z
      .object({
        requestedRevision: z.int(),
        effectiveRevision: z.int(),
        pausePending: z.boolean(),
        paused: z.boolean(),
        cancellationPending: z.boolean(),
        cancelled: z.boolean(),
      })
      .optional(),
    counts: counts.optional(),
    targets: z.array(targetStatus).optional(),
    conditions: conditions.optional(),
    revisit: revisit.optional(),
    facts: facts.optional(),
  }),
  {
    rule: '!has(oldSelf.frozenPlan) || (has(self.frozenPlan) && self.frozenPlan == oldSelf.frozenPlan)',
    message: 'frozenPlan cannot be replaced or removed. Create a new rollout.',
  },
);

export type RolloutSpec = z.infer<typeof rolloutSpecSchema>;
export type RolloutStatus = z.infer<typeof rolloutStatusSchema>;
export type RolloutPhase = NonNullable<RolloutStatus['phase']>;
export type FrozenPlan = z.infer<typeof frozenPlan>;
export type Limits = z.infer<typeof limits>;
export type SlotLimits = z.infer<typeof slotLimits>;
export type TargetStatus = z.infer<typeof targetStatus>;
export type Counts = z.infer<typeof counts>;

export interface Rollout extends KubeObject {
  spec: RolloutSpec;
  status?: RolloutStatus;
}
