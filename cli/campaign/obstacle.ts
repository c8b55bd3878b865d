import { INVALIDATION_REQUIRED } from '../../functions/campaign/course.ts';
import { isCancelled, isOver, ROUTINE_WAIT } from '../../shared/campaigns/gates.ts';
import { findCondition } from '../../shared/conditions/conditions.ts';
import type { Rollout } from '../../shared/resources/rollout.ts';
import type { CampaignView, NextStep, Obstacle, SwitchView } from './view.ts';

const AT_WORK = new Set(['rebooting', 'checking', 'draining', 'copying', 'soaking']);
const OUTSIDE_WAITS: readonly string[] = [ROUTINE_WAIT.window, ROUTINE_WAIT.lock];
const UNRESOLVED = 'MutationOutcomeUnresolved';

export function obstacleOf(
  rollout: Rollout,
  switches: readonly SwitchView[],
): Obstacle | undefined {
  const { phase, message = '' } = rollout.status ?? {};
  const reason = findCondition(rollout, 'Ready')?.reason ?? '';
  if (phase === 'Failed') return { kind: 'failure', reason, message };
  if (isOver(rollout)) return undefined;
  if (reason === UNRESOLVED) return { kind: 'block', reason, message };
  const block = findCondition(rollout, 'Blocked');
  if (block?.status === 'True')
    return { kind: 'block', reason: block.reason, message: block.message };
  if (phase === 'AwaitingApproval' || phase === 'Paused' || reason === INVALIDATION_REQUIRED)
    return { kind: 'wait', reason, message };
  if (switches.some(({ state }) => AT_WORK.has(state))) return undefined;
  const held = switches.find((one) => OUTSIDE_WAITS.includes(one.reason ?? ''));
  return (
    held && {
      kind: 'wait',
      reason: held.reason ?? '',
      message: `${held.name}: ${held.message ?? ''}`,
    }
  );
}

export function recoverySteps(
  { name, phase }: Pick<CampaignView, 'name' | 'phase'>,
  device: string,
): NextStep[] {
  const step = (purpose: string, verb: string): NextStep => ({
    purpose,
    command: `campaign ${verb} ${name} ${device} --reason TEXT`,
  });
  return [
    step('Once it is mended', 'retry'),
    phase === 'Cancelling'
      ? step('Or release it as it is', 'settle')
      : step('Or go on without it', 'skip'),
  ];
}

/** The commands that would move the campaign on. */
export function nextStepsOf(rollout: Rollout, switches: readonly SwitchView[]): NextStep[] {
  if (isOver(rollout)) return [];
  const { name } = rollout.metadata;
  const step = (purpose: string, verb: string, rest = ''): NextStep => ({
    purpose,
    command: `campaign ${verb} ${name} ${rest}`.trimEnd(),
  });
  const why = (device: string): NextStep => ({
    purpose: 'Find the cause',
    command: `why ${device}`,
  });

  const reason = findCondition(rollout, 'Ready')?.reason;
  const failed = switches.find(({ state }) => state === 'failed');
  if (failed && (!isCancelled(rollout) || reason === UNRESOLVED)) {
    const phase = isCancelled(rollout) ? 'Cancelling' : 'Failed';
    return [why(failed.name), ...recoverySteps({ name, phase }, failed.name)];
  }

  const answers: Record<string, NextStep | undefined> = {
    [ROUTINE_WAIT.approval]: step('Review and approve the plan', 'approve'),
    [ROUTINE_WAIT.paused]: step('Go on', 'resume'),
    CanaryResumeRequired: step('Upgrade the rest', 'resume'),
    [ROUTINE_WAIT.activation]: step('Allow the reboots', 'activate', '--for 4h'),
    [INVALIDATION_REQUIRED]: step('Unlock the switches', 'invalidate', '--reason TEXT'),
  };
  const answer = answers[reason ?? ''];
  const blocked = switches.filter(({ state }) => state === 'blocked');
  // The condition names the switch that is the cause, where others only wait for it.
  const blame = findCondition(rollout, 'Blocked')?.message ?? '';
  const cause = blocked.find((one) => blame.startsWith(`${one.name}: `)) ?? blocked[0];
  return [...(cause ? [why(cause.name)] : []), ...(answer ? [answer] : [])];
}
