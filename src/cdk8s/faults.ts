import { z } from 'zod';
import { didYouMean } from '../base/words.ts';

/** An object that refuses keys it does not know, since a misspelt option would silently do nothing. */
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

/** One line for each way in which the value does not fit. */
export function faultsOf(schema: z.ZodType, value: unknown): string[] {
  const issues = schema.safeParse(value).error?.issues ?? [];
  return issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message,
  );
}
