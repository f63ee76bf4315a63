import { expect, it } from 'vitest';
import {
  hangsOnVersion,
  LAUNCHER_CASES,
  predictedFates,
} from '../../../test/support/launcher-cases.ts';

// test/real/launchers.test.ts expects the same fates of real processes.
it.each(LAUNCHER_CASES.map((each) => [each.name, each] as const))('%s', (_name, each) => {
  expect(predictedFates(each)).toEqual(
    hangsOnVersion(each) ? ['ignored', 'delivered'] : [each.fate],
  );
});
