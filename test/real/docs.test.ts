import { it } from 'vitest';
import { expectAsDocumented, needsPrograms, RUNNABLE } from '../support/docs.ts';

it.each(RUNNABLE.filter(needsPrograms))('does as is said: $page $line', expectAsDocumented);
