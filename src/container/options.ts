import type { Argument } from './image.ts';
import type { Word } from './text.ts';

/** Returns each value given for an option, as `--name value`, `--name=value` or `-nvalue`. */
export function optionValues(args: readonly Word[], ...names: readonly string[]): Word[] {
  return args.flatMap((arg, index) =>
    names.flatMap((name) => {
      if (arg.value === name) return args[index + 1] ?? [];
      const prefix = name.startsWith('--') ? `${name}=` : name;
      return arg.value.startsWith(prefix)
        ? { value: arg.value.slice(prefix.length), at: arg.at }
        : [];
    }),
  );
}

/** Returns what follows a program's own options. For a wrapper, that is the command to run. */
export function afterOptions(args: readonly Argument[], takesValue = /^$/): readonly Argument[] {
  for (let index = 0; index < args.length; index++) {
    const value = args[index]?.value ?? '';
    if (value === '--') return args.slice(index + 1);
    if (!value.startsWith('-')) return args.slice(index);
    if (takesValue.test(value)) index++;
  }
  return [];
}

/** Splits at spaces outside quotes, as programs do that read a command from their settings. */
export function splitWords({ value, at }: Word): Word[] {
  return (value.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => ({
    value: word.replaceAll(/"([^"]*)"|'([^']*)'/g, '$1$2'),
    at,
  }));
}

/** Quotes a value so that a shell reads it as one word. */
export function quote(value: string): string {
  return `'${value.replaceAll("'", "'\\''")}'`;
}
