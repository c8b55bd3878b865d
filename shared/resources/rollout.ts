import * as z from 'zod';
import type { KubeObject } from '../kube/objects.ts';
import { planCablingSchema } from './cabling.ts';
import {
  conditions,
  facts,
  hash,
  revisit,
  time,
  username,
  withRules,
  writeOnce,
  storedReason,
  type CelRule,
} from './fields.ts';
import { INLINE_TARGETS, MAX_PLAN_PAGES } from './names.ts';
import { planSchema } from './rollout-plan.ts';
import { decision } from './rollout-record.ts';
import {
  activationApproval,
  gate,
  preparationInvalidation,
  receipt,
  recoveries,
  ticket,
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
    ticket,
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
    control: control.prefault({ revision: 0 }),
    recoveries,
    gate: gate.optional(),
    activationApproval: activationApproval.optional(),
    preparationInvalidation: preparationInvalidation.optional(),
    approval: z
      .object({
        planHash: hash.describe('Must equal status.frozenPlan.hash.'),
        approvedBy: username,
        approvedAt: time,
        ticket,
      })
      .optional(),
  }),
  writeOnce('approval', 'Cancel the rollout to withdraw it.'),
  writeOnce('activationApproval', 'Cancel the rollout to withdraw it.'),
  writeOnce('preparationInvalidation', 'Create a new rollout.'),
);

/** An approval is write-once, so a wrong hash is refused before it can spoil the rollout. */
const approvalNamesPlan: CelRule = {
  rule: '!has(self.spec.approval) || (has(self.status) && has(self.status.frozenPlan) && self.spec.approval.planHash == self.status.frozenPlan.hash)',
  message:
    'spec.approval.planHash must equal status.frozenPlan.hash. Wait for the plan, review it, and approve that hash.',
};

const namesReceipts = (field: string): CelRule => ({
  rule: [
    `!has(self.spec.${field}) || (oldSelf.hasValue() && has(oldSelf.value().spec.${field})) ||`,
    `(has(self.status) && has(self.status.receipts) && self.spec.${field}.planHash == self.status.frozenPlan.hash &&`,
    `size(self.spec.${field}.receipts) == size(self.status.receipts) && self.status.receipts.all(index, r,`,
    `self.spec.${field}.receipts[index].upgradeUID == r.upgradeUID && self.spec.${field}.receipts[index].receiptHash == r.receiptHash))`,
  ].join(' '),
  optionalOldSelf: true,
  message: `spec.${field} must carry status.frozenPlan.hash and a copy of status.receipts, which appear once the switches are prepared.`,
});

/** Rules that compare the spec with the status. */
export const rolloutRules: CelRule[] = [
  approvalNamesPlan,
  namesReceipts('activationApproval'),
  namesReceipts('preparationInvalidation'),
  {
    rule: "!has(self.spec.preparationInvalidation) || (has(self.status) && has(self.status.phase) && self.status.phase in ['Cancelling', 'Cancelled'])",
    message: 'spec.preparationInvalidation is for a cancelled rollout. Cancel it first.',
  },
];

const slotLimits = z.object({
  global: z.int(),
  domains: z.record(z.string(), z.int()),
  groups: z.record(z.string(), z.int()).optional().describe('By risk group.'),
  percent: z
    .object({
      global: z.int().optional(),
      domains: z.record(z.string(), z.int()).optional(),
      groups: z.record(z.string(), z.int()).optional(),
    })
    .optional()
    .describe('The limits that were written as percentages. The lower of the two holds.'),
});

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
      'Covers the fleet selector, the topology keys, the budget keys and whom each risk group selects.',
    ),
    limits,
  }),
  targets: z.array(plannedTarget).max(INLINE_TARGETS),
  rings: z
    .array(z.object({ name: z.string(), wave: z.int(), sites: z.int(), targets: z.int() }))
    .optional()
    .describe('The size of each wave that has a target, if the plan has rings.'),
  canaries: z
    .array(z.string())
    .max(INLINE_TARGETS)
    .optional()
    .describe('The first canaries, if any was picked.'),
  maxFailures: z.int().optional().describe('As a number of switches.'),
  excluded: z
    .object({
      count: z.int(),
      devices: z
        .array(z.object({ deviceName: z.string(), reason: storedReason }))
        .max(INLINE_TARGETS),
    })
    .optional()
    .describe('The selected switches that never enrolled, and are no targets.'),
  notes: z.array(z.string()).optional().describe('What the approver might not expect.'),
  cabling: planCablingSchema.optional(),
  downgrades: z
    .int()
    .optional()
    .describe('How many of all the targets are downgrades, if any are.'),
  pages: z
    .array(z.object({ name: z.string().max(253), digest: hash, targets: z.int() }))
    .max(MAX_PLAN_PAGES)
    .optional()
    .describe('Immutable ConfigMaps beside the rollout, which hold the rest of the targets.'),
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
  reason: storedReason.optional(),
  message: z.string().optional(),
});

const failure = z.object({ deviceName: z.string(), deviceUID: z.string(), site: z.string() });

const counts = z.object({
  total: z.int(),
  planned: z.int(),
  admitted: z.int(),
  inProgress: z.int(),
  succeeded: z.int(),
  failed: z.int(),
  blocked: z.int(),
  cancelled: z.int(),
  skipped: z
    .int()
    .describe('By a person, or left alone on a later version. Counted under cancelled too.'),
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
      .describe(
        'Unset while planning waits, and the condition Planned says for what. Soaking includes the wait after a ring. Paused waits for a resume, the gate or an activation approval. Succeeded means that every target runs the version or was skipped.',
      ),
    message: z.string().optional(),
    observedGeneration: z.int().optional(),
    frozenPlan: frozenPlan.optional(),
    effectivePolicy: z
      .object({ epoch: z.int(), policyHash: hash, limits })
      .optional()
      .describe('The lowest limits since the plan froze. Each edit of the policy starts an epoch.'),
    approval: z.object({ planHash: hash, valid: z.boolean(), reason: storedReason }).optional(),
    openWave: z.int().optional().describe('The last wave that may run.'),
    canarySettledAtRevision: z
      .int()
      .optional()
      .describe('A resume needs a larger control revision than this.'),
    ringSettledAtRevision: z
      .int()
      .optional()
      .describe('The same, for the pause after the open ring.'),
    wait: z
      .object({ wave: z.int(), until: time })
      .optional()
      .describe('The wait after a ring, once all its switches have soaked.'),
    failures: z
      .array(failure)
      .optional()
      .describe('The failures within maxFailures. Each stops its site.'),
    decisions: z.array(decision).optional().describe('What people have asked for, oldest first.'),
    droppedDecisions: z
      .int()
      .optional()
      .describe(
        'How many pauses, resumes, holds and releases are not in decisions: repeats, those overwritten before Switchyard saw them, and the oldest that no longer fit.',
      ),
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
    progress: z.string().optional().describe('Succeeded out of total, for kubectl.'),
    targets: z
      .array(targetStatus)
      .optional()
      .describe('At most 100. In a larger campaign, those that most need attention.'),
    preparingWave: z.int().optional().describe('The last wave that PrepareOnly may stage.'),
    receipts: z
      .array(receipt)
      .max(1000)
      .optional()
      .describe('What is prepared, while an activation approval or an invalidation is awaited.'),
    lastRecovery: z
      .object({
        index: z.int(),
        outcome: z.enum(['Waiting', 'Applied', 'Refused']),
        message: z.string(),
      })
      .optional()
      .describe('What came of the newest entry of spec.recoveries.'),
    measured: z
      .object({
        transferSeconds: z.int().optional(),
        rebootSeconds: z.int().optional(),
        longestRebootSeconds: z.int().optional(),
        lastStarted: z
          .object({ transfer: time.optional(), unavailability: time.optional() })
          .describe('Campaigns take turns by these.'),
      })
      .optional()
      .describe('Mean step times of this campaign.'),
    forecast: z
      .object({
        computedAt: time,
        remaining: z.int(),
        fleetSize: z.int().optional().describe('A larger fleet is forecast less often.'),
        expectedFinish: time.optional(),
        limitedBy: z.string().optional(),
      })
      .optional()
      .describe(
        'Assumes that nobody pauses it. There is no finish while something blocks a switch.',
      ),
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
export type Failure = z.infer<typeof failure>;
export type Counts = z.infer<typeof counts>;

export interface Rollout extends KubeObject {
  spec: RolloutSpec;
  status?: RolloutStatus;
}
