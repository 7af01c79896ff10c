export interface Line {
  sign: '+' | '-' | ' ';
  /** Its number in the new file. A removed line has the number of what now stands in its place. */
  number: number;
  text: string;
  /** Set on the first added line of a credential. `certain` is false for what may be a stand-in. */
  secret?: { kind: string; certain: boolean };
}

export interface ChangedFile {
  path: string;
  status: 'added' | 'deleted' | 'renamed' | 'modified';
  binary: boolean;
  /** Git's mode, when the file is new or its mode changed. */
  mode?: string;
  hunks: Line[][];
}

const TEST_PATHS = [
  // test/, __tests__/, integration-tests/, Shop.UnitTests/, src/androidTest/
  /(^|\/)(tests?|specs?|__(tests?|specs?|mocks)__|e2e|cypress|fixtures|test[_-]?(data|suite|cases))\//i,
  /(^|\/)(unit|integration|functional|acceptance|e2e|smoke)[_-]?tests?\/|[._-]tests\//i,
  /[a-zI.]Tests\/|\.(Test|Specs)\/|(^|\/)src\/\w+Test\//,
  // cart.test.ts, cart_spec.rb, tests.py, cart_unittest.cc, cart.cy.js, test-cart.js
  /(^|[/._-])((unit)?tests?|specs?)(-d)?\.\w+$|\.(tests?|spec|e2e|cy)\.[^/]+$|(^|\/)(tests?|tst)[_-][^/]*$/i,
  // CartTest.java, CartIT.java, cart_SUITE.erl, TestCart.java
  /(Tests?|TestCase|[a-z\d]IT|_SUITE)\.\w+$|(^|\/)[Tt]est[A-Z][^/]*$/,
  // In other languages, a name such as PodSpec is ordinary code.
  /Specs?\.(scala|groovy|kt|swift|m|hs|php|js)$|Suite\.scala$|Cest\.php$/,
  /(^|\/)conftest\.py$|\.(t|bats|feature|phpt|t\.sol|tftest\.hcl)$/,
];

/** The first that fits a path decides. */
const KINDS = [
  ['generated', /(^|\/)(dist|vendor|node_modules)\/|\.(min\.\w+|map|snap|lock)$|-lock\.\w+$|(^|\/)go\.sum$/],
  [
    'docs',
    /\.(mdx?|markdown|rst|adoc)$|(^|\/)(?!requirements)[^/]*\.txt$|(^|\/)(LICENSE|CHANGELOG|README)$/i,
  ],
  ['test', { test: (path: string) => TEST_PATHS.some((pattern) => pattern.test(path)) }],
  ['config', /\.d\.[cm]?ts$|(\.config|rc)\.[cm]?[jt]s$/],
  ['code', /\.([cm]?[jt]sx?|vue|svelte|py|rb|go|rs|java|kt|scala|swift|cs|php|exs?|dart|c|cc|cpp|h|hpp)$/],
] as const;

export function kindOf({ path }: ChangedFile) {
  return KINDS.find(([, pattern]) => pattern.test(path))?.[0] ?? 'config';
}

export function linesOf(file: ChangedFile, sign: Line['sign']): Line[] {
  return file.hunks.flat().filter((line) => line.sign === sign);
}

/** Added or removed lines, less comments and those that were only moved or indented. */
export function editsOf(file: ChangedFile, sign: '+' | '-'): Line[] {
  const others = new Set(linesOf(file, sign === '+' ? '-' : '+').map((line) => line.text.trim()));
  return linesOf(file, sign).filter(
    ({ text }) => !others.has(text.trim()) && !/^\s*($|\/\/|\/\*|\*(\s|\/|$)|#|--\s|<!--)/.test(text),
  );
}
