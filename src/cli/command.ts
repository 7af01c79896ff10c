import { parseArgs } from 'node:util';
import { SignalboxError } from '../values/error.js';
import { print } from './print.js';

/** One subcommand of `signalbox`. It resolves with the exit code, and the process then ends. */
export type Command = (argv: string[]) => Promise<number>;

export interface Flag {
  help: string;
  /** What the help calls its value, such as `PATH`. Without one, the flag is a switch. */
  value?: string;
  multiple?: true;
}

export type Flags = Record<string, Flag>;

/** The value that the command line gave for each flag. */
export type FlagValues<Declared extends Flags> = {
  [Name in keyof Declared]?: Declared[Name] extends { multiple: true }
    ? string[]
    : Declared[Name] extends { value: string }
      ? string
      : boolean;
};

interface CommandOptions<Declared extends Flags> {
  /** What follows `signalbox`, such as `trace [RUN]`. */
  usage: string;
  description: string;
  /** The most positional arguments that it takes. */
  maxArgs: number;
  flags: Declared;
  run(call: { args: string[]; flags: FlagValues<Declared> }): Promise<number>;
}

/** Gives a command its `--help`, and refuses a call that does not fit its flags. */
export function defineCommand<const Declared extends Flags>(command: CommandOptions<Declared>): Command {
  const declared: Flags = { ...command.flags, help: { help: 'Show this help' } };
  return async (argv) => {
    const { values, positionals } = parse(argv, declared);
    if (values.help) {
      print(`Usage: signalbox ${command.usage} [flags]\n\n${command.description}\n\n${listFlags(declared)}`);
      return 0;
    }
    const extra = positionals[command.maxArgs];
    if (extra !== undefined)
      throw usageError(
        `Unexpected argument "${extra}". Put text with spaces in quotes: signalbox ${command.usage}`,
      );
    return command.run({ args: positionals, flags: values as FlagValues<Declared> });
  };
}

/** An error in the command line. The process prints the message and exits with 2. */
export function usageError(message: string, cause?: unknown): SignalboxError {
  return new SignalboxError('wrong-call', message, { cause });
}

/** A flag's value as a number, 0 or more. */
export function readNumber(
  flag: string,
  text: string | undefined,
  { whole = true } = {},
): number | undefined {
  if (text === undefined) return undefined;
  if ((whole ? /^\d{1,15}$/ : /^\d{0,15}\.?\d{1,15}$/).test(text)) return Number(text);
  throw usageError(`--${flag} must be a ${whole ? 'whole ' : ''}number, 0 or more, not "${text}".`);
}

function parse(args: string[], declared: Flags) {
  const options = Object.fromEntries(
    Object.entries(declared).map(([name, { value, multiple = false }]) => [
      name,
      { type: value ? 'string' : 'boolean', multiple, ...(name === 'help' && { short: 'h' }) } as const,
    ]),
  );
  // The lenient parse is used because it returns the invalid flag as data. The strict parse only names it in a
  // message.
  for (const token of parseArgs({ args, options, strict: false, tokens: true }).tokens) {
    if (token.kind !== 'option') continue;
    if (!Object.hasOwn(declared, token.name)) {
      const known = Object.keys(declared).map((name) => `--${name}`);
      throw usageError(
        `Unknown flag ${token.rawName}. The flags are ${known.join(', ')}. Text that starts with a dash goes after "--".`,
      );
    }
    const wanted = declared[token.name]?.value;
    if (wanted && !token.value) throw usageError(`--${token.name} needs a value: --${token.name} ${wanted}`);
  }
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    throw usageError((error as Error).message);
  }
}

function listFlags(declared: Flags): string {
  const rows = Object.entries(declared).map(([name, { value = '', help }]) => ({
    call: `--${name} ${value}`,
    help,
  }));
  const width = Math.max(...rows.map(({ call }) => call.length));
  return rows.map(({ call, help }) => `  ${call.padEnd(width)}  ${help}`).join('\n');
}
