export default {
  roots: ['test'],
  testMatch: ['**/*.test.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022', parser: { syntax: 'typescript' } } }] },
  extensionsToTreatAsEsm: ['.ts'],
  testEnvironment: './test/support/environment.js',
  globalSetup: './test/support/create-template.js',
  globalTeardown: './test/support/drop-template.js',
  testTimeout: 120_000,
  maxWorkers: 2,
};
