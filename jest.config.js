import { availableParallelism } from 'node:os';

export default {
  roots: ['test'],
  testMatch: ['**/*.test.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022', parser: { syntax: 'typescript' } } }] },
  extensionsToTreatAsEsm: ['.ts'],
  testEnvironment: './test/support/environment.js',
  globalSetup: './test/support/create-template.js',
  globalTeardown: './test/support/drop-template.js',
  testTimeout: 120_000,
  // More than there are cores, since many tests wait for a lease or a retry.
  maxWorkers: Math.min(availableParallelism() + 1, 4),
};
