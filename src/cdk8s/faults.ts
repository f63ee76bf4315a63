import { z } from 'zod';
import { didYouMean } from '../base/words.ts';

/** An object schema that refuses unknown keys, since a misspelt option would do nothing. */
export function knownKeys<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys
            .map((key) => `There is no option ${key}.${didYouMean(key, Object.keys(shape))}`)
            .join(' ')
        : undefined,
  });
}

/** Returns one line for each way in which the value does not fit the schema. */
export function faultsOf(schema: z.ZodType, value: unknown): string[] {
  const issues = schema.safeParse(value).error?.issues ?? [];
  return issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message,
  );
}
