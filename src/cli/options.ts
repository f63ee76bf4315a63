import { InvalidArgumentError, Option } from 'commander';
import { didYouMean } from '../source/words.ts';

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

/** A percent sign after it is passed over. */
export function wholeNumber(flags: string, description: string, most: number): Option {
  return new Option(flags, description).argParser((value) => {
    const number = /^\d+%?$/.test(value) ? Number.parseInt(value, 10) : Infinity;
    if (number > most)
      throw new InvalidArgumentError(`It must be a whole number from 0 to ${most}.`);
    return number;
  });
}
