import semver from 'semver';
import { type ChangedFile, editsOf, kindOf, type Line } from '../changed-file.js';
import type { Finding } from '../review.js';

interface Entry {
  name: string;
  spec: string;
  line: Line;
  section?: string;
}

type Remark = [Finding['severity'], string];

const JSON_MANIFEST = {
  entry: /^\s*"([\w@/.-]{1,214})"\s*:\s*"([^"]*)"/,
  section: /^\s*(?:"([^"]+)"\s*:\s*\{\s*$|"[^"]+"\s*:\s*\[\s*$|[}\]])/,
};
/**
 * In each manifest, `entry` captures a name and a version, and `section` the heading above them.
 * `lists` matches the headings under which entries are dependencies.
 */
const MANIFESTS: { path: RegExp; entry: RegExp; section?: RegExp; lists?: RegExp }[] = [
  {
    path: /(^|\/)package\.json$/,
    ...JSON_MANIFEST,
    lists: /^(dependencies|(dev|peer|optional)Dependencies|overrides|resolutions)$/,
  },
  { path: /(^|\/)composer\.json$/, ...JSON_MANIFEST, lists: /^require(-dev)?$/ },
  {
    path: /(^|\/)requirements[\w./-]*\.(txt|in)$/,
    entry: /^(\w[\w.-]{0,213})(?:\[.*?\])? *((?:[=~<>!@][^;#]*)?)(?:[;#]|$)/,
  },
  { path: /(^|\/)go\.mod$/, entry: /^(?:require |\t)([\w./~-]{1,214}) (v\S+)/ },
  {
    path: /(^|\/)Cargo\.toml$/,
    entry: /^([\w-]{1,64}) *= *(?:\{.*?(?:version|git) *= *)?"([^"]*)"/,
    section: /^\[+([^\]]+)\]/,
    lists: /^(workspace\.|target\..*\.)?(dev-|build-)?dependencies$/,
  },
];
const NOT_A_PACKAGE =
  /^(version|\w+Version|port|node|npm|pnpm|yarn|vscode|edition|rust-version|url|homepage|repository|bugs|funding)$/;
const OFF_REGISTRY = /^(@ *)?(git[+:@]|github:|gitlab:|bitbucket:|https?:)|^[\w-]+\/[\w.-]+(#.*)?$/;
const UNPINNED = /^(\*|x|latest|next|)$/;

export function isManifest(file: ChangedFile): boolean {
  return MANIFESTS.some(({ path }) => path.test(file.path)) && !['test', 'generated'].includes(kindOf(file));
}

export function checkDependencies(files: ChangedFile[]): Finding[] {
  return files.filter(isManifest).flatMap((file) => {
    const entries = readEntries(file);
    const byName = (sign: Line['sign']) =>
      new Map(entries.filter(({ line }) => line.sign === sign).map((entry) => [entry.name, entry]));
    const [before, after] = [byName('-'), byName('+')];
    const finding = (line: Line, [severity, message]: Remark) => ({
      severity,
      file: file.path,
      line: Math.max(1, line.number),
      message,
    });
    return [
      ...[...after.values()].flatMap((entry) => {
        const remark = judge(entry, before.get(entry.name));
        return remark ? [finding(entry.line, remark)] : [];
      }),
      ...[...before.values()]
        .filter(({ name }) => !after.has(name) && file.status !== 'deleted')
        .map(({ name, line }) => finding(line, ['low', `${name} is removed`])),
      ...editsOf(file, '+')
        .filter((line) => /"(pre|post)?install"\s*:\s*"/.test(line.text))
        .filter((line) => !entries.some((entry) => entry.line === line))
        .map((line) =>
          finding(line, ['high', 'This script runs on every machine that installs the package']),
        ),
    ];
  });
}

function readEntries(file: ChangedFile): Entry[] {
  const format = MANIFESTS.find(({ path }) => path.test(file.path));
  const entries: Entry[] = [];
  for (const hunk of file.hunks) {
    let section: string | undefined;
    for (const line of hunk) {
      const heading = format?.section?.exec(line.text);
      if (heading) section = heading[1] ?? '';
      const [, name, spec = ''] = format?.entry.exec(line.text) ?? [];
      if (!name) continue;
      const entry = { name, spec: spec.trim(), line, section };
      if (!format?.lists || isDependency(entry, format.lists)) entries.push(entry);
    }
  }
  return entries;
}

/** A hunk often starts below its section's heading. Then only the entry itself can tell. */
function isDependency({ name, spec, section }: Entry, lists: RegExp): boolean {
  if (section !== undefined) return lists.test(section);
  if (NOT_A_PACKAGE.test(name) || spec === '') return false;
  return (
    semver.validRange(spec) !== null || /^(latest$|git[+:@]|github:|https?:.*\.(tgz|gz|git)\b)/.test(spec)
  );
}

function judge({ name, spec, section }: Entry, old?: Entry): Remark | undefined {
  if (spec === old?.spec) return undefined;
  if (OFF_REGISTRY.test(spec)) return ['medium', `${name} comes from outside the registry`];
  if (UNPINNED.test(spec) && section !== 'peerDependencies') return ['medium', `${name} accepts any version`];
  const [from, to] = [old?.spec, spec].map((range) => semver.coerce(range));
  if (!old) return ['low', `${name}${to ? ` ${to}` : ''} is a new dependency`];
  if (!from || !to || semver.eq(from, to)) return ['low', `${name} has another version range`];
  if (semver.lt(to, from)) return ['medium', `${name} is downgraded from ${from} to ${to}`];
  if (semver.satisfies(to, `^${from}`)) return ['low', `${name} goes from ${from} to ${to}`];
  return [
    /dev/i.test(section ?? '') ? 'low' : 'medium',
    `${name} goes from ${from} to ${to}, which may break callers`,
  ];
}
