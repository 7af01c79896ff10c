import { expect, test, vi } from 'vitest';
import { loadSdk } from '../../../src/adapters/mcp/load-sdk.js';

vi.mock('@modelcontextprotocol/server', () => Promise.reject(new Error('Cannot find package')));

test('without the SDK the entry loads, and the failure says what to install', async () => {
  expect(await import('xstate-signalbox/mcp')).toHaveProperty('registerTeam');
  await expect(loadSdk()).rejects.toThrow('npm install @modelcontextprotocol/server@2');
});
