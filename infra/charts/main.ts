import { switchyardApp } from './app.ts';
import {
  ConfigError,
  DEFAULT_CONFIG_FILE,
  parseDeployment,
  readConfigFile,
} from './config/load.ts';

const path = process.env.SWITCHYARD_CONFIG || DEFAULT_CONFIG_FILE;
try {
  switchyardApp(parseDeployment(readConfigFile(path), path)).synth();
} catch (error) {
  if (!(error instanceof ConfigError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
