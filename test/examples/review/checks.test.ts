import { generateKeyPairSync } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { checks } from '../../../examples/review/checks/list-checks.js';
import { readDiff } from '../../../examples/review/read-diff.js';
import { diffOf, harmless, leak, noise, token } from './write-diff.js';

async function run(name, diff) {
  const findings = checks[name].run(await readDiff(diff));
  return findings.map(({ severity, file, line, message }) => `${severity} ${file}:${line} ${message}`);
}

describe('the secrets check', () => {
  it.each([
    ['a GitHub token', token],
    ['an AWS key id', `AKIA${noise(16).toUpperCase()}`],
    ['a Stripe key', `sk_live_${noise(24)}`],
    ['a model key of any length', `sk-proj-${noise(48)}`],
    ['a Hugging Face token', `hf_${noise(34)}`],
    ['an address with only a password', ['redis://', `${noise(12)}7@cache.acme.io`].join(':')],
    ['a database address', ['postgres://app', `${noise(12)}@db.acme.io/app`].join(':')],
  ])('locates %s', async (_, secret) => {
    expect(await run('secrets', harmless + diffOf('a.js', [' x', `+use('${secret}')`], 4))).toEqual([
      expect.stringMatching(/^high a\.js:5 Leaked credential/),
    ]);
  });

  it('reports a private key once, at its first line', async () => {
    const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
    const lines = pem.trim().split('\n');
    const diff = diffOf(
      'deploy.key',
      lines.map((line) => `+${line}`),
    );
    expect(await run('secrets', diff)).toEqual([expect.stringMatching(/^high deploy\.key:1 /)]);
    expect(JSON.stringify(await readDiff(diff))).not.toContain(lines[1]);
  });

  it.each([
    ['a value that its name alone gives away', `DB_PASSWORD = "${noise(14)}"`],
    ['a passphrase', 'DB_PASSWORD = "correcthorsebattery"'],
    ['a signed token, which may have expired', `use("eyJ${noise(20)}.eyJ${noise(40)}.${noise(43)}")`],
  ])('only warns of %s', async (_, line) => {
    expect(await run('secrets', diffOf('a.py', [`+${line}`]))).toEqual([
      'medium a.py:1 This looks like a hard-coded password or key',
    ]);
  });

  it.each([
    ['a removed credential', `-key = '${token}'`],
    ['a value from the environment', '+const password = process.env.DB_PASSWORD2;'],
    ['an address with a variable', '+connect(f"redis://:{password2}@cache.acme.io")'],
    ['a stand-in', "+const apiKey = 'your-key-1234567';"],
    ['a line marked as safe', `+key = '${token}' // secretlint-disable-line`],
  ])('passes %s', async (_, line) => {
    expect(await run('secrets', diffOf('a.js', [line]))).toEqual([]);
  });

  it('passes the address of a local database in the docs', async () => {
    expect(await run('secrets', diffOf('README.md', ['+postgres://app:hunter22@localhost/app']))).toEqual([]);
  });

  it('lets no file switch off the scan of another', async () => {
    expect(await run('secrets', diffOf('a.js', ['+// secretlint-disable']) + leak)).toHaveLength(1);
  });
});

describe('the dependencies check', () => {
  it.each([
    ['^4.1.0', '^5.0.0', 'medium package.json:1 koa goes from 4.1.0 to 5.0.0, which may break callers'],
    ['^4.1.0', '^4.2.0', 'low package.json:1 koa goes from 4.1.0 to 4.2.0'],
    ['^4.1.0', '^3.0.0', 'medium package.json:1 koa is downgraded from 4.1.0 to 3.0.0'],
    ['^4.1.0', '*', 'medium package.json:1 koa accepts any version'],
    ['^4.1.0', 'github:someone/koa', 'medium package.json:1 koa comes from outside the registry'],
  ])('judges a move from %s to %s', async (from, to, finding) => {
    const diff = diffOf('package.json', [`-  "koa": "${from}",`, `+  "koa": "${to}",`]);
    expect(await run('dependencies', diff)).toEqual([finding]);
  });

  it("passes the package's own version, its engines and a moved comma", async () => {
    const lines = [
      '-"version": "1.0.0",',
      '+"version": "2.0.0",',
      '-"a": "1.0.0"',
      '+"a": "1.0.0",',
      ' "engines": {',
      '+"bun": "1"',
    ];
    expect(await run('dependencies', diffOf('package.json', lines))).toEqual([]);
  });

  it.each([
    ['package.json', '"require": {', '"default": "./main.cjs"'],
    ['package.json', '"./dependencies": {', '"import": "./dependencies.js"'],
    ['package.json', '"overrides": [', '"files": "*.md"'],
    ['Cargo.toml', '[package.metadata.deb.dependencies]', 'libc = "2"'],
  ])('takes nothing in %s under %s for a dependency', async (path, heading, entry) => {
    expect(await run('dependencies', diffOf(path, [` ${heading}`, `+${entry}`]))).toEqual([]);
  });

  it.each([
    ['composer.json', '"require": {', '"acme/log": "^2.0"', 'acme/log 2.0.0'],
    ['package.json', '"devDependencies": {', '"install": "^0.13.0"', 'install 0.13.0'],
    ['Cargo.toml', '[build-dependencies]', 'cc = "1"', 'cc 1.0.0'],
  ])('finds a new dependency in %s under %s', async (path, heading, entry, added) => {
    expect(await run('dependencies', diffOf(path, [` ${heading}`, `+${entry}`]))).toEqual([
      `low ${path}:2 ${added} is a new dependency`,
    ]);
  });

  it('stops at a new install script', async () => {
    const diff = diffOf('package.json', [' "scripts": {', '+"postinstall": "node setup.js",']);
    expect(await run('dependencies', diff)).toEqual([expect.stringMatching(/^high package\.json:2 /)]);
  });

  it.each([
    ['requirements.txt', 'django==3.2.1', 'django==4.0.0'],
    ['go.mod', '\tgolang.org/x/net v0.1.0', '\tgolang.org/x/net v0.2.0'],
    ['Cargo.toml', 'rand = "0.7"', 'rand = { version = "0.8" }'],
  ])('reads %s', async (path, before, after) => {
    expect(await run('dependencies', diffOf(path, [`-${before}`, `+${after}`]))).toEqual([
      expect.stringContaining('may break callers'),
    ]);
  });
});

describe('the tests check', () => {
  const rewrite = diffOf(
    'src/price-list.ts',
    Array.from({ length: 12 }, (_, n) => `+total += ${n};`),
    30,
  );

  it('finds code that changed without a test', async () => {
    expect(await run('tests', rewrite)).toEqual([
      'medium src/price-list.ts:30 Code changed, and no test changed with it',
    ]);
  });

  it('passes code that a changed test names', async () => {
    expect(await run('tests', rewrite + diffOf('test/shop.test.ts', ['+expect(priceList())']))).toEqual([]);
  });

  it.each(
    `tests.js test-cart.js cart.tests.ts cart.cy.ts cart.e2e-spec.ts cart.test.browser.js cartSpec.js app/tests.py
    conftest.py test_cart.py cart_test.go cart_spec.rb cart_unittest.cc tst_cart.cpp CartIT.java TestCart.java
    CartSpec.scala CartCest.php Cart.Tests.ps1 cart_SUITE.erl t/cart.t cart.bats Tests/Cart.swift Shop.UnitTests/Cart.cs
    app/src/androidTest/Cart.kt integration_test/cart.dart`.split(/\s+/),
  )('knows that %s is a test', async (path) => {
    expect(await run('tests', rewrite + diffOf(path, ['+check(priceList())']))).toEqual([]);
  });

  it.each(['latest.js', 'contest/a.py', 'Testimonial.tsx', 'PodSpec.java', 'AUDIT.java', 'speed-test/a.go'])(
    'knows that %s is not a test',
    async (path) => {
      expect(await run('tests', diffOf(path, ['+go()']))).toEqual([
        `low ${path}:1 Code changed, and no test changed with it`,
      ]);
    },
  );

  it('passes comments, indentation and docs', async () => {
    const diff = diffOf('a.js', ['+// why', '-go();', '+  go();']) + diffOf('README.md', ['+More']);
    expect(await run('tests', diff)).toEqual([]);
  });

  it('finds focused and skipped tests', async () => {
    expect(await run('tests', diffOf('a.test.js', ["+it.only('a', f);", "+it.skip('b', f);"]))).toEqual([
      'high a.test.js:1 A focused test switches off the others',
      'medium a.test.js:2 A test is skipped',
    ]);
  });
});

describe('the risks check', () => {
  const hole = ['$', '{id}'].join('');

  it.each([
    ['a.js', '+return eval(input);', 'run as code'],
    ['a.js', `+execSync(\`rm -r ${hole}\`);`, 'shell command'],
    ['a.js', `+db.query(\`SELECT * FROM users WHERE id = ${hole}\`);`, 'SQL'],
    ['a.js', `+db.query("SELECT * FROM users WHERE name = '" + name + "'");`, 'SQL'],
    ['a.js', `+db.query(\`select * from users where id in (${hole})\`);`, 'SQL'],
    ['a.py', '+cursor.execute("SELECT * FROM users WHERE id = %s" % user)', 'SQL'],
    ['a.js', "+require('child_process').execSync('ls ' + folder);", 'shell command'],
    ['a.js', '+exec(req.query.command);', 'shell command'],
    ['a.py', '+os.system(command)', 'through a shell'],
    ['a.js', "+await db.query('DELETE FROM users');", 'loses data'],
    ['a.js', "+jwt.verify(token, key, { algorithms: ['none'] });", 'Unsigned'],
    ['a.js', "+createHash('md5').update(password);", 'fast digest'],
    ['a.py', '+yaml.load(file)', 'can run code'],
    ['a.py', '+requests.get(url, verify=False)', 'Certificates'],
    ['db/7.sql', '+ALTER TABLE users DROP COLUMN email;', 'loses data'],
    ['a.js', '+node.innerHTML = comment;', 'escaping'],
    ['notes.md', '+<<<<<<< HEAD', 'merge conflict'],
    ['a.js', '+if (admin) { /* \u202E */ }', 'Hidden marks'],
    ['a.js', '-requireAuth(request);', 'access check'],
  ])('in %s finds %s', async (path, line, words) => {
    expect(await run('risks', diffOf(path, [line, ' next'], 9))).toEqual([
      expect.stringMatching(`${path}:9 .*${words}`),
    ]);
  });

  it.each([
    ['a.js', '+// never eval(input)'],
    ['a.js', "+throw new Error('eval(input) is not allowed');"],
    ['a.js', `+pattern.exec(\`${hole}\`);`],
    ['a.js', `+sql\`SELECT * FROM users WHERE id = ${hole}\`;`],
    ['a.js', "+db.query('SELECT * FROM users WHERE id = $1', [id]);"],
    ['a.js', "+node.innerHTML = '';"],
    ['a.py', '+cursor.execute("SELECT * FROM users WHERE id = %s", [user])'],
    ['a.js', "+db.query('DELETE FROM users WHERE id = $1', [id]);"],
    ['a.js', '+yaml.load(file)'],
    ['a.js', `+db.query(\`UPDATE runs SET expires = ${hole.toUpperCase()}\`);`],
    ['a.py', '+model.eval()'],
    ['a.test.js', '+eval(input);'],
    ['dist/a.js', '+eval(input);'],
  ])('in %s passes %s', async (path, line) => {
    expect(await run('risks', diffOf(path, [line]))).toEqual([]);
  });
});
