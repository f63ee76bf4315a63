import { z } from 'zod';
import { PROBLEM_CODES } from '../base/problem.ts';
import { OPERATIONS, SEVERITIES } from '../rules/rule.ts';
import { CHANGE_TYPES, type CheckResult, VERDICTS } from './result.ts';

const position = z.int().min(1).optional();
export const location = z.object({ file: z.string(), line: position, column: position }).meta({
  id: 'location',
  description: 'Counted from 1. Without a line, only the file is certain.',
});
const excerpt = z
  .object({
    text: z.string(),
    start: z.int(),
    length: z.int(),
    entries: z.array(z.string()).optional(),
  })
  .meta({ id: 'excerpt' });
export const object = z.object({ kind: z.string(), namespace: z.string(), name: z.string() });
const operation = z.enum(OPERATIONS);

export const problem = z.object({
  message: z.string(),
  location: location.optional(),
  code: z.enum(PROBLEM_CODES).optional(),
});

const singleFinding = z.object({
  rule: z.string(),
  severity: z.enum(SEVERITIES),
  operation,
  operations: z.array(operation).default([]),
  message: z.string(),
  object,
  fault: z.string().optional(),
  location,
  label: z.string(),
  excerpt: excerpt.optional(),
  related: z.array(
    z.object({
      message: z.string(),
      location,
      excerpt: excerpt.optional(),
      role: z.enum(['template', 'value']).optional(),
    }),
  ),
  processes: z.array(z.object({ command: z.string(), stopsSignal: z.boolean() })).optional(),
  detail: z.string().optional(),
  help: z.string(),
  fix: z.enum(['safe', 'unsafe']).optional(),
  isFixConfirmed: z.boolean().optional(),
  id: z.string().optional(),
  units: z.array(z.string()),
  environments: z.array(z.string()).optional(),
  workloads: z.array(object),
  owners: z.array(z.string()),
  repository: z.string().optional(),
});

const occurrence = singleFinding
  .pick({ message: true, label: true, excerpt: true, related: true, detail: true, help: true })
  .partial()
  .extend(
    singleFinding.pick({
      object: true,
      units: true,
      environments: true,
      workloads: true,
      owners: true,
    }).shape,
  )
  .meta({ id: 'occurrence' });

export const finding = singleFinding.extend({ occurrences: z.array(occurrence).optional() });

const runFlags = z.object({
  values: z.array(z.string()).optional(),
  hasPipedValues: z.boolean().optional(),
  set: z.array(z.string()).optional().describe('Only the keys.'),
  releaseName: z.string().optional(),
  namespace: z.string().optional(),
  context: z.string().optional(),
  currentContext: z.string().optional(),
  nodes: z.array(z.string()).optional(),
  config: z.union([z.string(), z.literal(false)]).optional(),
  kubeVersion: z.string().optional(),
});

const runRecord = z.object({
  repository: z.string().optional(),
  folder: z.string().optional(),
  paths: z.array(z.string()),
  exclude: z.object({ from: z.string(), patterns: z.array(z.string()) }).optional(),
  defaultNamespace: z.string(),
  flags: runFlags,
  charts: z.array(z.object({ path: z.string(), digest: z.string().optional() })).optional(),
  settings: z.string(),
});

export const baselineEntry = z.object({
  rule: z.string(),
  severity: z.enum(SEVERITIES),
  object,
  file: z.string(),
  message: z.string(),
  repository: z.string().optional(),
  related: z.array(z.string()).optional(),
  units: z.array(z.string()).optional(),
  fault: z.string().optional(),
  workloads: z.array(object).optional(),
  unseen: z.array(z.string()).optional(),
  made: runFlags
    .extend({ folder: z.string().optional(), chart: z.string().optional() })
    .optional()
    .describe('The flags that bore on the finding. Without it, they are unknown.'),
  isInherited: z.boolean().optional(),
  targetVersion: z.string().optional(),
});

export const releaseOrigin = z.object({ unit: z.string(), declaredIn: z.array(z.string()) });

export const tally = z.object({ complying: z.int(), failing: z.int(), unseen: z.int() });
const left = object.extend({ unit: z.string(), standing: z.enum(['failing', 'unseen']) });
const adoption = tally.extend({
  rule: z.string(),
  owners: z.array(tally.extend({ owner: z.string(), left: z.array(left) })),
});

const workload = object.extend({
  unit: z.string(),
  environment: z.string().optional(),
  isEnvironmentDeclared: z.boolean().optional(),
  unseen: z.array(z.string()),
  verdicts: z.record(operation, z.enum(VERDICTS)),
  notes: z
    .array(
      z.object({
        verdict: z.enum(['at-risk', 'down', 'unseen']),
        operations: z.array(operation),
        reason: z.string(),
        detail: z.string().optional(),
        remedy: z.string(),
      }),
    )
    .default([]),
  owner: z.string(),
  repository: z.string().optional(),
  scopes: z.array(z.string()),
  failing: z.array(z.string()),
  unchecked: z.array(z.string()).optional(),
});

const placed = object.extend({
  unit: z.string(),
  environment: z.string(),
  repository: z.string().optional(),
});
const change = placed.extend({ type: z.enum(CHANGE_TYPES), message: z.string() });
const worse = placed.extend({
  operation,
  from: z.enum(VERDICTS).optional(),
  to: z.enum(VERDICTS),
  hasFinding: z.boolean(),
});

/** The source of the published JSON Schema. It allows fields that it does not know. */
export const checkResultSchema = z
  .object({
    version: z.literal(1),
    kubeVersion: z.string(),
    targetVersion: z.string(),
    repository: z.string().optional(),
    environment: z.string().optional().describe('With --environment.'),
    runs: z.array(runRecord).optional().describe('How the result was made.'),
    rules: z.record(z.string(), z.string()),
    findings: z.array(finding),
    workloads: z.array(workload),
    coverage: z
      .object({
        releases: z.object({ rendered: z.int(), total: z.int() }),
        containers: z.object({ read: z.int(), total: z.int() }),
      })
      .optional(),
    releases: z.array(releaseOrigin.extend({ lacksValues: z.boolean().optional() })).optional(),
    images: z.array(
      z.object({
        dockerfile: z.string(),
        target: z.string().optional(),
        builder: z.enum(['jib', 'ko', 'buildpacks']).optional(),
        image: z.string().optional(),
        by: z.string().optional(),
        guess: z.literal(true).optional(),
      }),
    ),
    problems: z.array(problem),
    unseen: z.array(
      z.object({ reason: z.string(), subject: z.string(), location: location.optional() }),
    ),
    ignored: z.array(z.object({ rule: z.string(), object, location, reason: z.string() })),
    baseline: z
      .object({
        known: z.array(finding),
        fixed: z.array(baselineEntry),
        unconfirmed: z.array(baselineEntry).optional(),
      })
      .optional(),
    changes: z.array(change).optional().describe('With --against.'),
    newOnly: z
      .object({ against: z.string(), known: z.int(), untouched: z.int(), worse: z.array(worse) })
      .optional()
      .describe('With --new-only.'),
    adoption: z.array(adoption).optional().describe('With --adoption.'),
  })
  .meta({ title: 'seatrial check --format json' }) satisfies z.ZodType<CheckResult>;
