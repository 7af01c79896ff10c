import type { KnowledgeRepository, RecallQuery, StoredDigest, StoredEntry } from '../recall/knowledge.js';
import { awkwardStrings, type Cases, checkEqual } from './store-suite-checks.js';
import { digestOf, storedEntry } from './store-suite-samples.js';

const TICKET = 'Checkout latency doubled after the cache deploy';
const run = { scope: 'acme', runId: 'r' };

const storedDigest = (key: string, text = key): StoredDigest => ({
  key,
  team: 'ops',
  digest: digestOf(text),
});

const save = (knowledge: KnowledgeRepository, stored: StoredEntry, scope = 'acme') =>
  knowledge.saveEntries({ scope, runId: stored.entry.runId }, [stored]);

const recall = (knowledge: KnowledgeRepository, query: Partial<RecallQuery> = {}) =>
  knowledge.recall({ scope: 'acme', text: TICKET, limit: 10, ...query });

const recallIds = async (knowledge: KnowledgeRepository, query?: Partial<RecallQuery>) =>
  (await recall(knowledge, query)).map(({ runId }) => runId);

export const knowledgeCases: Cases = {
  async 'digests keep their first place when a key is saved again'({ knowledge }) {
    await knowledge.saveDigests(run, []);
    await knowledge.saveDigests(run, [storedDigest('z'), storedDigest('a')]);
    await knowledge.saveDigests(run, [storedDigest('m'), storedDigest('z', 'again')]);
    const expected = [storedDigest('z', 'again'), storedDigest('a'), storedDigest('m')];
    checkEqual('digests', await knowledge.listDigests(run), expected);
    checkEqual('in another scope', await knowledge.listDigests({ ...run, scope: 'other' }), []);
  },

  async 'recall returns whole entries, the most alike first, and none that is unlike'({ knowledge }) {
    const best = storedEntry('best', TICKET);
    await save(knowledge, best);
    await save(knowledge, storedEntry('near', 'Checkout latency doubled overnight', { createdAt: 2000 }));
    await save(knowledge, storedEntry('unlike', 'Translate onboarding emails', { createdAt: 3000 }));
    checkEqual('order', await recallIds(knowledge), ['best', 'near']);
    checkEqual('with a limit', await recall(knowledge, { limit: 1 }), [best.entry]);
  },

  async 'recall never crosses a scope, and keeps to a team if one is named'({ knowledge }) {
    await save(knowledge, storedEntry('ours', TICKET));
    await save(knowledge, storedEntry('sales', TICKET, { team: 'sales' }));
    await save(knowledge, storedEntry('theirs', TICKET), 'acme2');
    checkEqual('one team', await recallIds(knowledge, { team: 'ops' }), ['ours']);
    checkEqual('every team', (await recallIds(knowledge)).sort(), ['ours', 'sales']);
    checkEqual('an unknown scope', await recallIds(knowledge, { scope: 'acm' }), []);
    checkEqual('no scope', await recallIds(knowledge, { scope: '' }), []);
  },

  async 'an entry is replaced when its key is saved again'({ knowledge }) {
    await save(knowledge, storedEntry('r', 'Translate onboarding emails'));
    await save(knowledge, storedEntry('r', TICKET));
    await save(knowledge, storedEntry('r', TICKET));
    checkEqual('by its new words', await recallIds(knowledge), ['r']);
    checkEqual('by its old words', await recallIds(knowledge, { text: 'Translate onboarding emails' }), []);
  },

  async 'the entries of one run may have different tickets'({ knowledge }) {
    const inner = storedEntry('r', 'Translate onboarding emails', { key: 'inner' });
    await knowledge.saveEntries(run, [storedEntry('r', TICKET), inner]);
    checkEqual('outer', await recall(knowledge), [storedEntry('r', TICKET).entry]);
    checkEqual('inner', await recall(knowledge, { text: inner.entry.ticket }), [inner.entry]);
  },

  async 'an old entry with rare words is found behind many newer ones'({ knowledge }) {
    const text = 'Checkout latency traced to zookeeper quorum';
    await save(knowledge, storedEntry('old', text));
    const newer = Array.from({ length: 600 }, (_, n) =>
      storedEntry('new', `Checkout latency ${n}`, { key: `k${n}`, createdAt: 2000 + n }),
    );
    await knowledge.saveEntries({ ...run, runId: 'new' }, newer);
    checkEqual('best', await recallIds(knowledge, { text, limit: 1 }), ['old']);
  },

  async 'the text of a query is never read as syntax'({ knowledge }) {
    await save(knowledge, storedEntry('r', TICKET));
    for (const syntax of ['"', "'; --", 'NOT (', '* OR', 'a:b & !', '\\', '\0', '\ud800', '-^']) {
      checkEqual(`beside ${syntax}`, await recallIds(knowledge, { text: `${syntax} ${TICKET}` }), ['r']);
      checkEqual(`only ${syntax}`, await recallIds(knowledge, { text: syntax }), []);
    }
    checkEqual('no text', await recallIds(knowledge, { text: '' }), []);
  },

  async 'recall works in other scripts'({ knowledge }) {
    const tickets = ['Задержка оплаты выросла вдвое', '结账延迟在部署缓存后翻倍'];
    for (const ticket of tickets) await save(knowledge, storedEntry(ticket, ticket));
    for (const text of tickets) checkEqual(text, await recallIds(knowledge, { text }), [text]);
  },

  async 'any string survives in digests and entries, and names a scope of its own'({ knowledge }) {
    const entryFor = (text: string) =>
      storedEntry(text, `${TICKET} ${text.slice(0, 20)}`, { key: text, team: text });
    await knowledge.saveDigests(
      run,
      awkwardStrings.map((text) => storedDigest(text)),
    );
    for (const text of awkwardStrings) await save(knowledge, entryFor(text), text);
    checkEqual(
      'digests',
      await knowledge.listDigests(run),
      awkwardStrings.map((text) => storedDigest(text)),
    );
    for (const scope of awkwardStrings)
      checkEqual('entries', await recall(knowledge, { scope }), [entryFor(scope).entry]);
  },

  async 'deleting removes the knowledge of one run, or of one scope'({ knowledge }) {
    const other = { ...run, scope: 'other' };
    for (const each of [run, { ...run, runId: 's' }, other]) {
      await knowledge.saveDigests(each, [storedDigest('k')]);
      await save(knowledge, storedEntry(each.runId, TICKET), each.scope);
    }
    await knowledge.delete(run);
    checkEqual('digests of the run', await knowledge.listDigests(run), []);
    checkEqual('entries left', await recallIds(knowledge), ['s']);
    await knowledge.delete({ scope: 'acme' });
    checkEqual('digests of the scope', await knowledge.listDigests({ ...run, runId: 's' }), []);
    checkEqual('entries of the scope', await recallIds(knowledge), []);
    checkEqual('digests of another', await knowledge.listDigests(other), [storedDigest('k')]);
    checkEqual('entries of another', await recallIds(knowledge, { scope: 'other' }), ['r']);
  },

  async 'changing what was recalled or listed does not change the store'({ knowledge }) {
    await knowledge.saveDigests(run, [storedDigest('k')]);
    await save(knowledge, storedEntry('r', TICKET));
    for (const { digest } of [...(await knowledge.listDigests(run)), ...(await recall(knowledge))]) {
      digest.decisions.push('changed');
    }
    checkEqual('digests', await knowledge.listDigests(run), [storedDigest('k')]);
    checkEqual('entries', await recall(knowledge), [storedEntry('r', TICKET).entry]);
  },
};
