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
  verbose: true,
};
