import suites from '../../jest.config.js';

const { testEnvironment, extensionsToTreatAsEsm, transform } = suites.projects.find(
  (project) => project.displayName === 'cluster',
);

export default {
  testEnvironment,
  extensionsToTreatAsEsm,
  transform,
  rootDir: '../..',
  testMatch: ['<rootDir>/test/real-cluster/*.check.ts'],
  testTimeout: 900_000,
  // Each check installs into the same cluster.
  maxWorkers: 1,
  verbose: true,
};
