import type { Command } from 'commander';
import { RULE_IDS } from '../../rules/catalogue.ts';

/** The completions to offer for a value. An empty list means free text. */
export type Values = 'files' | readonly string[];

export interface OptionGrammar {
  /** The option's spellings, such as "-n" and "--namespace". */
  readonly flags: readonly string[];
  readonly description: string;
  /** This is `undefined` for an option that takes no value. */
  readonly values?: Values | undefined;
}

export interface CommandGrammar {
  /** The words that lead to the command, such as "seatrial simulate drain". */
  readonly path: string;
  readonly subcommands: readonly { readonly name: string; readonly description: string }[];
  readonly options: readonly OptionGrammar[];
  readonly operands: Values;
}

/** Describes a command and all of its subcommands. */
export function grammarOf(command: Command, path = command.name()): CommandGrammar[] {
  const help = command.createHelp();
  const [operand] = command.registeredArguments;
  const own = {
    path,
    subcommands: command.commands.map((each) => ({
      name: each.name(),
      description: each.description(),
    })),
    options: help.visibleOptions(command).map((option) => ({
      flags: [option.short, option.long].filter((flag) => flag !== undefined),
      description: option.description,
      values: option.required ? (option.argChoices ?? valuesOf(option.flags)) : undefined,
    })),
    operands: operand ? (operand.argChoices ?? valuesOf(`<${operand.name()}>`)) : [],
  };
  return [own, ...command.commands.flatMap((each) => grammarOf(each, `${path} ${each.name()}`))];
}

function valuesOf(usage: string): Values {
  if (usage.startsWith('--adoption ')) return ['all', ...RULE_IDS];
  if (/^--rule |<rule>/.test(usage)) return RULE_IDS;
  // The value of --path is part of a URL.
  return /<.*\b(file|path|command)\b/.test(usage) && !usage.startsWith('--path ') ? 'files' : [];
}

/** Quotes for bash, zsh and fish alike, which differ on a backslash between single quotes. */
export function quoted(text: string): string {
  return `'${text.replaceAll(/['\\]/g, "'\\$&'")}'`;
}
