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
      ...common,
      displayName: 'cluster',
      globalSetup: '<rootDir>/test/support/build.js',
      testMatch: ['<rootDir>/test/**/*.test.ts'],
    },
  ],
};
