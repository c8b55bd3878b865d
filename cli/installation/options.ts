import { Option, type Command } from 'commander';
import { withClusterOptions, type ClusterOptions } from '../cluster.ts';

export interface InstallationOptions extends ClusterOptions {
  readonly config?: string;
}

export function withInstallationOptions(command: Command): Command {
  return withClusterOptions(command).addOption(
    new Option(
      '--config <file>',
      'the configuration (default: the installed one, else switchyard.yaml)',
    ).env('SWITCHYARD_CONFIG'),
  );
}
