import { z } from 'zod';
import { readYamlDocuments } from '../../infra/charts/config/yaml.ts';
import { rollouts } from '../../shared/resources/kinds.ts';
import { planSchema, type Plan } from '../../shared/resources/rollout-plan.ts';
import { describeIssues, safeParse } from '../../shared/validation/issues.ts';

const MOST_ISSUES_SHOWN = 20;

const manifestSchema = z.object({
  metadata: z.object({ name: z.string(), namespace: z.string().optional() }),
  spec: z.object({ plan: planSchema }),
});

export interface RolloutManifest {
  readonly name: string;
  readonly namespace?: string;
  /** With its defaults filled in. */
  readonly plan: Plan;
  /** As it was written, for the API server to judge. */
  readonly written: { readonly metadata: object; readonly spec: { readonly plan: object } };
}

export function readRollout(path: string, namespace: string | undefined): RolloutManifest {
  const found = readYamlDocuments(path).filter(
    (document) => (document as { kind?: unknown }).kind === rollouts.kind,
  );
  if (found.length !== 1)
    throw new Error(
      `${path} holds ${found.length} objects of kind ${rollouts.kind}. Give a file with one.`,
    );
  const result = safeParse(manifestSchema, found[0]);
  if (!result.success)
    throw new Error(
      `${path} is not a valid rollout: ${describeIssues(result.error).slice(0, MOST_ISSUES_SHOWN).join('; ')}.`,
    );
  const { metadata, spec } = result.data;
  if (namespace && metadata.namespace && namespace !== metadata.namespace) {
    throw new Error(
      `${path} names the namespace ${metadata.namespace}, not ${namespace}. Leave --namespace out.`,
    );
  }
  return {
    name: metadata.name,
    namespace: metadata.namespace ?? namespace,
    plan: spec.plan,
    written: found[0] as RolloutManifest['written'],
  };
}
