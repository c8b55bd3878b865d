import { switchyardApp } from './app.ts';
import { ConfigError, parseConfig, readConfigFile } from './config/load.ts';

const path = process.env.SWITCHYARD_CONFIG || 'switchyard.yaml';
try {
  switchyardApp(parseConfig(readConfigFile(path), path)).synth();
} catch (error) {
  if (!(error instanceof ConfigError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
