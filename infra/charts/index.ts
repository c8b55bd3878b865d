import { Construct } from 'constructs';
import type { z } from 'zod';
import { addCharts } from './app.ts';
import { parseDeployment } from './config/load.ts';
import type { configSchema } from './config/schema.ts';

export { ConfigError } from './config/load.ts';

/** The keys of switchyard.yaml. */
export type SwitchyardProps = z.input<typeof configSchema>;

/**
 * A whole installation, for a cdk8s App of your own. Its charts are named in the order in which
 * they must be applied. Throws a ConfigError that names each wrong key.
 */
export class Switchyard extends Construct {
  /** For Triggers of your own, which go in its namespace. */
  readonly broker: { readonly namespace: string; readonly name: string };

  constructor(scope: Construct, id: string, props: SwitchyardProps) {
    super(scope, id);
    const installation = parseDeployment(props, `The configuration of ${this.node.path}`);
    addCharts(this, installation);
    const { systemNamespace: namespace, name } = installation.settings;
    this.broker = { namespace, name };
  }
}
