import type { ApiRequest } from '../../shared/kube/client.ts';
import { hasStatus } from '../../shared/kube/errors.ts';
import { disruptionBudgets, pods, type Pod } from '../../shared/kube/kinds.ts';
import { ANNOTATION, FINALIZER, LABEL } from '../../shared/resources/names.ts';
import type { Check } from './admission-checks.ts';
import { NODE, pod } from './fixtures.ts';
import { send } from './requests.ts';
import { inScratch, patiently, SCRATCH, Violation, type Stage } from './stage.ts';

const KEY = inScratch('drained');
/** With no grace, since no kubelet will confirm that the Pod has stopped. */
const EVICTION = send.create(
  pods,
  {
    apiVersion: 'policy/v1',
    kind: 'Eviction',
    metadata: KEY,
    deleteOptions: { gracePeriodSeconds: 0 },
  },
  'eviction',
);

function marking(session: string | null, finalizers: string[] | null): ApiRequest {
  const annotations = { [ANNOTATION.drainSession]: session };
  return send.patch(pods, KEY, { metadata: { annotations, finalizers } });
}

const MARK_POD = marking(`${SCRATCH}/none`, [FINALIZER.drain]);
const RELEASE_POD = marking(null, null);

const read = ({ admin }: Stage): Promise<Pod | undefined> => admin.client.get(pods, KEY);

/** Until then every eviction is refused, whatever the budget says. */
function awaitBudget({ admin, signal }: Stage, allowed: number): Promise<void> {
  return patiently(async () => {
    const { status } = (await admin.client.get(disruptionBudgets, KEY)) ?? {};
    if (status?.currentHealthy !== 1 || status.disruptionsAllowed !== allowed)
      throw new Violation('The disruption controller has not counted the Pod.');
  }, signal);
}

/** Nobody else may delete a marked Pod, not even the namespace controller. */
export async function releaseDrainedPod(stage: Stage): Promise<void> {
  if ((await read(stage))?.metadata.finalizers?.includes(FINALIZER.drain))
    await stage.system('drain').client.call(RELEASE_POD);
}

/** Admission must let drain evict in the scratch namespace. */
export const drainCheck: Check = async (stage, { app }) => {
  const { admin } = stage;
  const drain = stage.system('drain');
  const matchLabels = { [SCRATCH]: KEY.name, [LABEL.drainSafe]: 'true' };
  const budget = { metadata: KEY, spec: { minAvailable: 1, selector: { matchLabels } } };
  const running = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
  await stage.do(
    admin,
    pod(KEY.name, { nodeName: NODE.unmarked }, matchLabels),
    send.status(pods, KEY, running),
    send.create(disruptionBudgets, budget),
  );
  await stage.reserves('mark a Pod for a drain', MARK_POD, drain, [admin, app]);
  await stage.do(drain, MARK_POD);
  await stage.reserves("remove a Pod's drain mark", RELEASE_POD, drain, [admin, app]);
  for (const caller of [admin, drain])
    await stage.denies(caller, 'delete a marked Pod', send.delete(pods, KEY));

  await awaitBudget(stage, 0);
  await drain.client.call(EVICTION).catch((error: unknown) => {
    if (!hasStatus(error, 429)) throw error;
  });
  if ((await read(stage))?.metadata.deletionTimestamp)
    throw new Violation('A Pod was evicted against its PodDisruptionBudget.');

  await stage.do(admin, send.patch(disruptionBudgets, KEY, { spec: { minAvailable: 0 } }));
  await awaitBudget(stage, 1);
  await stage.do(drain, EVICTION);
  if (!(await read(stage))?.metadata.deletionTimestamp)
    throw new Violation('An evicted Pod did not wait for its drain finalizer.');
  await stage.do(drain, RELEASE_POD);
  if (await read(stage)) throw new Violation('An evicted Pod stayed after drain let it go.');
  return 'A marked Pod cannot be deleted. It is evicted within its budget, and goes once released.';
};
