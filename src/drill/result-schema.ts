import { z } from 'zod';
import { LANE_STATES } from '../world/timeline.ts';
import { PROTOCOLS } from './limits.ts';
import { type DrillResult, EVENT_TYPES, LOSS_CAUSES } from './result.ts';

const requests = z.object({ sent: z.int(), ok: z.int(), shed: z.int(), lost: z.int() });
const seconds = z.number().optional();
const step = requests.extend({
  clients: z.int(),
  rate: z.number(),
  medianMs: z.number(),
  p99Ms: z.number(),
  restarts: z.int(),
});

/** The source of the published JSON Schema. It allows fields that it does not know. */
export const drillResultSchema = z
  .object({
    version: z.literal(1),
    drill: z.enum(['deploy', 'peak', 'restart']),
    outcome: z.enum(['survives', 'fails', 'unseen']),
    summary: z.string(),
    seconds: z.number(),
    requests,
    restarts: z.int(),
    events: z.array(
      z.object({
        atSeconds: z.number(),
        type: z.enum(EVENT_TYPES),
        message: z.string(),
        pod: z.string().optional(),
      }),
    ),
    losses: z.array(z.object({ cause: z.enum(LOSS_CAUSES), count: z.int(), example: z.string() })),
    silentCloses: z.int(),
    diagnoses: z.array(
      z.object({
        message: z.string(),
        output: z.string().optional(),
        rule: z.string().optional(),
        fix: z.string(),
      }),
    ),
    timeline: z.array(
      z.object({
        name: z.string(),
        spans: z.array(z.object({ state: z.enum(LANE_STATES), fromSeconds: z.number() })),
      }),
    ),
    traffic: z.object({
      intervalSeconds: z.number(),
      intervals: z.array(
        requests.omit({ sent: true }).extend({
          atSeconds: z.number(),
          medianMs: z.number().optional(),
          p99Ms: z.number().optional(),
        }),
      ),
    }),
    notes: z.array(z.string()),
    protocol: z.enum(PROTOCOLS).optional(),
    front: z
      .object({ name: z.string(), keepsConnections: z.boolean(), lagSeconds: z.number() })
      .optional(),
    worker: z
      .object({
        gotSignal: z.boolean().optional(),
        stopSeconds: z.number(),
        ending: z.string(),
        unfinishedJobs: z.int().optional(),
      })
      .optional(),
    enough: z.object({ preStopSeconds: z.number(), graceSeconds: seconds }).optional(),
    peak: z
      .object({
        steps: z.array(step),
        capacity: z.number(),
        avalancheAtClients: z.int().optional(),
        recoverySeconds: seconds,
      })
      .optional(),
    restart: z
      .object({
        startSeconds: seconds,
        allowedSeconds: seconds,
        unreadyAfterSeconds: seconds,
        restartedAfterSeconds: seconds,
      })
      .optional(),
  })
  .meta({ title: 'seatrial drill --format json' }) satisfies z.ZodType<DrillResult>;
