import { createRequire } from 'node:module';
import { isAbsolute } from 'node:path';
import type Database from 'libsql';
import { SignalboxError, toReason } from '../../values/error.js';

/** libsql has no binary for some platforms, and a static import cannot explain its own failure. */
export function loadLibsql(): typeof Database {
  try {
    // An app that is bundled as CommonJS has no `import.meta`.
    const from = typeof __filename === 'string' && isAbsolute(__filename) ? __filename : import.meta.url;
    return createRequire(from)('libsql');
  } catch (cause) {
    const [problem] = toReason(cause, '').message.split('\n');
    throw new SignalboxError(
      'missing-dependency',
      `The SQLite store could not load libsql on ${process.platform} ${process.arch} (${problem}). ` +
        'If optional dependencies were left out, run: npm install libsql. ' +
        'If libsql has no binary for this platform, use postgresStore or memoryStore.',
      { cause, retryable: false },
    );
  }
}
