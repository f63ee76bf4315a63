import { InvalidArgumentError, Option } from 'commander';
import { didYouMean } from '../base/words.ts';
import { SEVERITIES } from '../rules/rule.ts';

/** Like commander's own choices, but a near miss gets a suggestion. */
export function choice(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices).argParser((value) => {
    if (choices.includes(value)) return value;
    throw new InvalidArgumentError(
      `It must be one of ${choices.join(', ')}.${didYouMean(value, choices)}`,
    );
  });
}

export function repeatable(flags: string, description: string): Option {
  return new Option(flags, `${description} (repeatable)`).argParser<string[] | undefined>(
    (value, earlier = []) => [...earlier, value],
  );
}

/** Defines an integer option within bounds. A <percent> value may end in a % sign. */
export function wholeNumber(
  flags: string,
  description: string,
  [min, max]: readonly [number, number],
): Option {
  return new Option(flags, description).argParser((value) => {
    const form = flags.endsWith('<percent>') ? /^\d+%?$/ : /^\d+$/;
    const number = form.test(value) ? Number.parseInt(value, 10) : Infinity;
    if (number < min || number > max)
      throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
    return number;
  });
}

/** Defines an option that parses "500ms" or "2s" into `unit`, which a bare number is in too. */
export function duration(flags: string, description: string, unit: 's' | 'ms'): Option {
  return new Option(flags, description).argParser((value) => {
    const [, amount, written = unit] = /^(\d+(?:\.\d+)?)(ms|s)?$/.exec(value) ?? [];
    if (amount === undefined)
      throw new InvalidArgumentError('It must be a time such as 500ms or 2s.');
    if (written === unit) return Number(amount);
    return Number(amount) * (written === 's' ? 1000 : 0.001);
  });
}

/**
 * Formats an option's help. A default that is only described, as by `.default(undefined, 'text')`,
 * is shown like any other, and the command can still tell that the option was not given.
 */
export function describeOption(option: Option): string {
  const { description, argChoices, defaultValue, defaultValueDescription } = option;
  const byDefault: unknown = defaultValueDescription ?? defaultValue;
  const choices = argChoices ? `: ${argChoices.join(', ')}` : '';
  return `${description}${choices}${typeof byDefault === 'string' ? ` (default: ${byDefault})` : ''}`;
}

export function failOnOption(byDefault = 'as in the settings, else error'): Option {
  const levels = [...SEVERITIES, 'never'];
  return choice(
    '--fail-on <severity>',
    'the lowest severity that gives exit code 1',
    levels,
  ).default(undefined, byDefault);
}
