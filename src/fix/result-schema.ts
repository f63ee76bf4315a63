import { z } from 'zod';
import { finding, location, object, problem } from '../check/result-schema.ts';
import type { FixResult } from './result.ts';

const text = z.string();

/** The source of the published JSON Schema. It allows fields that it does not know. */
export const fixResultSchema = z
  .object({
    version: z.literal(1),
    written: z.boolean(),
    fixed: z.array(
      z.object({
        rule: text,
        object,
        safety: z.enum(['safe', 'unsafe']),
        summary: text,
        effect: text.optional(),
        files: z.array(text),
        units: z.array(text),
      }),
    ),
    findingsFixed: z.int(),
    otherFindingsFixed: z.int(),
    left: z.array(
      z.object({
        finding,
        status: z.enum(['unsafe', 'refused', 'manual']),
        summary: text.optional(),
        effect: text.optional(),
        reason: text.optional(),
        location: location.optional(),
        change: text.optional(),
      }),
    ),
    files: z.array(z.object({ file: text, patch: text })),
    problems: z.array(problem),
  })
  .meta({ title: 'seatrial fix --format json' }) satisfies z.ZodType<FixResult>;
