import { runningCounts } from '../../cli/demo/evidence.ts';
import { deployments, disruptionBudgets, nodes, pods } from '../../shared/kube/kinds.ts';
import { upgrades } from '../../shared/resources/kinds.ts';
import { ANNOTATION, FINALIZER, LABEL, TAINT } from '../../shared/resources/names.ts';
import { eventually } from './eventually.ts';
import type { TestLab } from './lab.ts';
import { Site } from './scenarios.ts';
import { exampleWorkload } from './workloads.ts';

export const DRAIN_PLAN = {
  workloads: {
    policy: 'Drain',
    drain: {
      namespaces: ['switchyard-apps'],
      maxPods: 8,
      maxTerminationGraceSeconds: 60,
      timeoutSeconds: 900,
    },
  },
};

/** A site whose first switch is upgraded, and whose second takes its Pods. */
export class DrainedSite extends Site {
  #childName: string | undefined;

  constructor(bench: TestLab, name: string) {
    super(bench, name, [`${name}-1`]);
  }

  get spare() {
    return `${this.name}-2`;
  }

  get #key() {
    return { namespace: this.bench.lab.description.appNamespace, name: this.name };
  }

  /** The example's Deployment and budget, kept to this site, with every replica on its first switch. */
  async deploy(replicas: number, minAvailable = replicas - 1) {
    const { client } = this.bench;
    const cordonSpare = (unschedulable: boolean) =>
      client.patch(nodes, { name: this.spare }, { spec: { unschedulable } }, { type: 'merge' });
    const [deployment, budget] = JSON.parse(
      JSON.stringify(exampleWorkload()).replaceAll('"probe"', `"${this.name}"`),
    );
    deployment.spec.replicas = replicas;
    budget.spec.minAvailable = minAvailable;
    Object.assign(deployment.spec.template.spec, {
      nodeSelector: { [LABEL.site]: this.name },
      topologySpreadConstraints: [],
    });
    await cordonSpare(true);
    await client.create(deployments, deployment);
    await client.create(disruptionBudgets, budget);
    await eventually(
      async () =>
        expect((await client.get(disruptionBudgets, this.#key))!.status).toMatchObject({
          currentHealthy: replicas,
        }),
      { timeoutMs: 200_000 },
    );
    await cordonSpare(false);
    return this.pods();
  }

  override async upgrade() {
    const { client, namespace } = this.bench;
    this.#childName ??= (await super.upgrade())?.metadata.name;
    return this.#childName ? client.get(upgrades, { namespace, name: this.#childName }) : undefined;
  }

  drain() {
    return this.start(DRAIN_PLAN);
  }

  requireAvailable(minAvailable: number) {
    return this.bench.client.patch(
      disruptionBudgets,
      this.#key,
      { spec: { minAvailable } },
      { type: 'merge' },
    );
  }

  /** The Deployment's Pods on the first switch. */
  async pods() {
    const selection = {
      namespace: this.#key.namespace,
      labelSelector: `app=${this.name}`,
      fieldSelector: `spec.nodeName=${this.first}`,
    };
    return (await this.bench.client.list(pods, selection)).items;
  }

  async terminating() {
    return (await this.pods()).filter(({ metadata }) => metadata.deletionTimestamp).length;
  }

  /** What a drain has left on the first switch's Node and its Pods. */
  async marks() {
    const node = (await this.bench.node(this.first))!;
    const all = [node, ...(await this.pods())].map(({ metadata }) => metadata);
    return [
      node.spec?.unschedulable && 'cordon',
      node.spec?.taints?.some(({ key }) => key === TAINT.maintenance.key) && 'taint',
      all.some(({ annotations }) => annotations?.[ANNOTATION.drainSession]) && 'marker',
      all.some(({ finalizers }) => finalizers?.includes(FINALIZER.drain)) && 'finalizer',
      (await this.holdsSlot()) && 'slot',
    ].filter(Boolean);
  }

  untilUnmarked() {
    return eventually(async () => expect(await this.marks()).toEqual([]));
  }

  async timeline() {
    return (await this.bench.timeline()).filter(({ device }) => device.startsWith(`${this.name}-`));
  }

  /** The campaign succeeds with one reboot of an empty switch, and leaves nothing behind. */
  async untilUpgraded(replicas: number) {
    await this.untilPhase('Succeeded');
    expect(await this.truth()).toMatchObject({ activates: 1, reboots: 1, apps: [] });
    const events = await this.events();
    expect(events.slice(events.indexOf('activate'))).not.toContain('app-stopped');
    const counts = runningCounts(await this.timeline(), replicas);
    expect([Math.min(...counts), counts.at(-1)]).toEqual([replicas - 1, replicas]);
    expect(await this.marks()).toEqual([]);
  }
}
