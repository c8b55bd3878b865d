const common = {
  testEnvironment: 'node',
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^switchyard/events$': '<rootDir>/events/catalog/index.ts' },
  transform: {
    '\\.ts$': [
      'ts-jest',
      {
        useESM: true,
        tsconfig: {
          module: 'ESNext',
          moduleResolution: 'Bundler',
          target: 'ES2023',
          isolatedModules: true,
          verbatimModuleSyntax: true,
          esModuleInterop: true,
        },
      },
    ],
  },
};

/** With these, a run would take more than CI's 20 minutes on 2 cores. `npm run test:long` runs them. */
const LONG = [
  'cli-demo',
  'cli-up',
  'deployment',
  'drain',
  'installation',
  'large-campaign',
  'observe-replicas',
  'operations',
  'qualify',
  'retire',
  'sites',
  'switch-faults',
  'switch-faults-transfer',
  'trust',
].map((name) => `<rootDir>/test/${name}.test.ts`);

const cluster = { ...common, globalSetup: '<rootDir>/test/support/build.js' };

export default {
  // A deadline for hangs only: no test asserts on speed.
  testTimeout: 240_000,
  maxWorkers: 2,
  testSequencer: '<rootDir>/test/support/sequencer.js',
  projects: [
    {
      ...common,
      displayName: 'unit',
      testMatch: ['<rootDir>/{shared,events,functions,infra,cli,examples}/**/*.test.ts'],
    },
    {
      ...cluster,
      displayName: 'cluster',
      testMatch: ['<rootDir>/test/**/*.test.ts'],
      testPathIgnorePatterns: LONG,
    },
    { ...cluster, displayName: 'long', testMatch: LONG },
  ],
};
