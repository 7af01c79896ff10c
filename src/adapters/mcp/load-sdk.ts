import { explainMissingPeer } from '../../values/optional-peer.js';

const explain = explainMissingPeer({ neededBy: 'An MCP server', install: '@modelcontextprotocol/server@2' });

export const loadSdk = () => import('@modelcontextprotocol/server').catch(explain);
export const loadStdio = () => import('@modelcontextprotocol/server/stdio').catch(explain);
