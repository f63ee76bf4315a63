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
