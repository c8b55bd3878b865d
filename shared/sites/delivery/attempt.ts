import { setTimeout as sleep } from 'node:timers/promises';
import { Blocked } from '../../conditions/blocked.ts';
import { listSome, type Cause } from '../../conditions/conditions.ts';
import type { KubeClient } from '../../kube/client.ts';
import { ApiError, hasStatus } from '../../kube/errors.ts';
import type { Change, ObjectId } from '../../resources/sites/fields.ts';
import { CONFLICT, describeError } from '../failures.ts';
import { AGENT_NAMESPACE } from '../names.ts';
import { Applier } from './applier.ts';
import {
  describeObject,
  describeReference,
  groupOf,
  identityOf,
  idOf,
  isDefinition,
  isNamespace,
  rankOf,
  type Batch,
  type Delivery,
  type Manifest,
} from './delivery.ts';
import { Discovery, type Served } from './discovery.ts';

const DEFINITION_WAIT_MS = 15_000;
const UNREACHABLE = 'Unreachable';

/** Kubernetes refuses to delete the first three, and the last holds the way in. */
const KEPT_NAMESPACES = ['default', 'kube-system', 'kube-public', AGENT_NAMESPACE];

export interface Outcome {
  /** All that the profile may own afterwards. */
  readonly objects: ObjectId[];
  readonly changes: Change[];
  readonly problem?: Cause;
}

/** One pass over a cluster: applies the objects, and only if all went in, prunes the rest. */
export class Attempt {
  readonly #delivery: Delivery;
  readonly #discovery: Discovery;
  readonly #applier: Applier;
  readonly #held: Map<string, ObjectId>;
  /** What was applied, by the identity that the cluster gives it. */
  readonly #wanted = new Set<string>();
  /** Namespaces and CRDs whose deletion would take a wanted object along. */
  readonly #inUse = new Set<string>();
  readonly #definedGroups = new Set<string>();
  readonly #changes: Change[] = [];
  readonly #problems: Cause[] = [];
  #definitionsDueAt = 0;

  constructor(client: KubeClient, delivery: Delivery, held: readonly ObjectId[]) {
    this.#delivery = delivery;
    this.#discovery = new Discovery(client);
    this.#applier = new Applier(client, delivery);
    this.#held = new Map(held.map((id) => [identityOf(id), id]));
  }

  async run(): Promise<Outcome> {
    await this.#applyAll();
    // What lost a conflict counts as wanted, so pruning is as safe as after a success.
    const whole =
      this.#problems.length === 0 ||
      (this.#delivery.continueOnConflict &&
        this.#problems.every(({ reason }) => reason === CONFLICT));
    if (whole && !this.#delivery.skipPruning) await this.#prune();
    const [first] = this.#problems;
    const messages = this.#problems.map(({ message }) => message);
    return {
      objects: [...this.#held.values()],
      changes: this.#changes,
      problem: first && { reason: first.reason, message: listSome(messages, 3, ' ') },
    };
  }

  async #applyAll(): Promise<void> {
    const { batches, continueOnConflict, continueOnError, dryRun } = this.#delivery;
    const queue = batches
      .flatMap((batch) => batch.objects.map((object) => ({ object, batch })))
      .sort((a, b) => rankOf(a.object) - rankOf(b.object));
    for (const { object, batch } of queue) {
      try {
        await this.#apply(object, batch);
      } catch (error) {
        const source = describeReference(batch.reference);
        const reason = this.#note(
          `apply ${describeObject(idOf(object))} from ${source}`,
          error,
          object,
        );
        const goesOn = dryRun || (reason === CONFLICT ? continueOnConflict : continueOnError);
        if (!goesOn || reason === UNREACHABLE) return;
      }
    }
  }

  async #apply(given: Manifest, batch: Batch): Promise<void> {
    const { dryRun, confinedTo } = this.#delivery;
    const served = await this.#discover(given);
    if (!served && dryRun && this.#definedGroups.has(groupOf(given))) {
      this.#changes.push({ ...idOf(given), action: 'Create' });
      return;
    }
    if (!served) {
      throw new Blocked(
        'ApplyFailed',
        `The cluster does not serve ${given.kind} in ${given.apiVersion}. Deliver its CRD too, or correct the kind.`,
      );
    }
    const id = this.#place(served, idOf(given));
    if (confinedTo && id.namespace !== confinedTo) {
      throw new Blocked(
        'ApplyFailed',
        `A Profile's Local objects must live in its namespace, ${confinedTo}. Use a ClusterProfile.`,
      );
    }
    this.#wanted.add(identityOf(id));
    this.#inUse.add(`${served.plural}.${groupOf(id)}`).add(id.namespace ?? '');
    const object = { ...given, metadata: { ...given.metadata, namespace: id.namespace } };
    try {
      const action = await this.#applier.apply(served, object, batch, () => {
        if (!dryRun) this.#held.set(identityOf(id), id);
      });
      if (action) this.#changes.push({ ...id, action });
    } catch (error) {
      if (!(error instanceof Blocked) || error.reason !== CONFLICT) throw error;
      this.#changes.push({ ...id, action: 'Conflict' });
      this.#held.delete(identityOf(id));
      if (!dryRun) throw error;
    }
    if (isDefinition(id)) {
      this.#definedGroups.add(id.name.slice(id.name.indexOf('.') + 1));
      this.#definitionsDueAt = performance.now() + (dryRun ? 0 : DEFINITION_WAIT_MS);
    }
  }

  /** A CRD of this same delivery is served only after a moment. */
  async #discover(object: Manifest): Promise<Served | undefined> {
    for (;;) {
      const served = await this.#discovery.find(object);
      const coming =
        this.#definedGroups.has(groupOf(object)) && performance.now() < this.#definitionsDueAt;
      if (served || !coming) return served;
      await sleep(100);
    }
  }

  #place({ namespaced }: Served, id: ObjectId): ObjectId {
    const namespace = id.namespace ?? this.#delivery.confinedTo ?? 'default';
    return { ...id, namespace: namespaced ? namespace : undefined };
  }

  async #prune(): Promise<void> {
    const leftOver = [...this.#held.values()]
      .filter((id) => !this.#wanted.has(identityOf(id)))
      .reverse()
      .sort((a, b) => rankOf(b) - rankOf(a));
    for (const id of leftOver) {
      // An object that was refused must not go with its namespace or its CRD instead.
      if (rankOf(id) < 2 && this.#problems.some(({ reason }) => reason !== CONFLICT)) return;
      try {
        await this.#withdraw(id);
        if (!this.#delivery.dryRun) this.#held.delete(identityOf(id));
      } catch (error) {
        if (this.#note(`withdraw ${describeObject(id)}`, error, id) === UNREACHABLE) return;
      }
    }
  }

  async #withdraw(recorded: ObjectId): Promise<void> {
    const served = await this.#discovery.findAnyVersion(recorded);
    if (!served) return;
    const id = this.#place(served, recorded);
    const { action, leavePolicies, confinedTo } = this.#delivery;
    if (this.#wanted.has(identityOf(id)) || (confinedTo && id.namespace !== confinedTo)) return;
    const keep =
      (action === 'Remove' && leavePolicies === true) ||
      (rankOf(id) < 2 && this.#inUse.has(id.name)) ||
      (isNamespace(id) && KEPT_NAMESPACES.includes(id.name));
    if (await this.#applier.withdraw(served, id, keep))
      this.#changes.push({ ...id, action: 'Delete' });
  }

  #note(what: string, error: unknown, { kind }: { kind: string }): string {
    const answered = error instanceof ApiError && !hasStatus(error, 401, 429, 502, 503, 504);
    const otherwise = answered ? 'ApplyFailed' : UNREACHABLE;
    const reason = error instanceof Blocked ? error.reason : otherwise;
    // The API server quotes the values that it cannot take.
    const why =
      kind === 'Secret' && hasStatus(error, 400, 422, 500)
        ? `It was refused with HTTP ${error.status}, and the answer may quote its data. See why with kubectl apply --server-side --dry-run=server.`
        : describeError(error);
    this.#problems.push({ reason, message: `Cannot ${what}: ${why}` });
    return reason;
  }
}
