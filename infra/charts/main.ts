import { switchyardApp } from './app.ts';
import { ConfigError, DEFAULT_CONFIG_FILE, loadInstallation } from './config/load.ts';

const path = process.env.SWITCHYARD_CONFIG || DEFAULT_CONFIG_FILE;
try {
  switchyardApp(loadInstallation(path)).synth();
} catch (error) {
  if (!(error instanceof ConfigError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
