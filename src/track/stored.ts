import type { z } from 'zod';
import { childOf, formatPath } from '../base/field.ts';
import { InputError } from '../base/problem.ts';
import type { Location } from '../base/source-file.ts';

/**
 * Reads JSON that an earlier run wrote.
 * @param what Names the content in error messages, such as "a baseline".
 * @throws InputError
 */
export function parseStored<Value>(
  text: string,
  schema: z.ZodType<Value>,
  what: string,
  location: Location,
): Value {
  const refuse = (cause: string) =>
    new InputError(`This cannot be read as ${what}: ${cause}.`, location);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw refuse(
      /^(<{7}|={7})/m.test(text)
        ? 'it has the marks of a merge conflict'
        : 'it is not whole, valid JSON',
    );
  }
  const version = childOf(value, 'version');
  if (typeof version === 'number' && version > 1)
    throw refuse(`it has version ${version}, which takes a newer seatrial`);
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const path = result.error.issues[0]?.path.filter((key) => typeof key !== 'symbol') ?? [];
  throw refuse(
    path.length > 0 ? `its ${formatPath(path)} is missing or wrong` : 'it is something else',
  );
}
