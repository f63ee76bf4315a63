import { z } from 'zod';
import { secondsOfDuration } from '../../base/duration.ts';
import { POOL_ROLES } from '../../kube/nodes/node-pool.ts';
import { parseQuantity } from '../../kube/objects/quantity.ts';
import { parseKubeVersion } from '../../kube/versions/version.ts';

const version = z
  .string()
  .refine(
    (text) => parseKubeVersion(text) !== undefined,
    'it must be a Kubernetes version such as "1.33"',
  );

const pattern = z
  .string()
  .refine((text) => !text.startsWith('!'), 'it cannot start with !; list what should match');

const chart = z.strictObject({
  path: z.string().describe("The chart's folder."),
  values: z
    .array(z.string())
    .optional()
    .describe('Values files, in the order in which helm gets them.'),
  set: z.array(z.string()).optional().describe("Assignments, as for helm's --set."),
  releaseName: z.string().optional(),
  namespace: z.string().optional(),
});

const image = z.strictObject({
  image: z
    .string()
    .describe('The image, with or without its registry and tag. * matches any text.'),
  dockerfile: z
    .union([z.string(), z.literal(false)], 'it must be a path, or false')
    .optional()
    .describe('What builds it, or false if nothing here does.'),
  archive: z
    .string()
    .optional()
    .describe('The image itself: a file from docker save, an OCI archive or an OCI folder.'),
  context: z.string().optional().describe('The folder that COPY copies from.'),
  target: z
    .string()
    .optional()
    .describe(
      'The stage that is built. By default, the one that the build declares, or else the last that is not for development, tests or building another.',
    ),
  args: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean()]))
    .optional()
    .describe('Build arguments.'),
});

const source = z.strictObject({
  url: z
    .string()
    .min(1, 'it must not be empty')
    .describe("A git repository, or a chart repository or the start of one's address."),
  path: z.string().describe('Its checkout, or a folder that holds its charts.'),
});

const quantity = z
  .union([z.string(), z.number()])
  .refine((value) => parseQuantity(value) !== undefined, 'it must be a quantity such as 4 or 16Gi');
const EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'] as const;
const taint = z.union(
  [
    z
      .string()
      .regex(
        new RegExp(`^[^=:\\s]+(=[^=:\\s]*)?:(${EFFECTS.join('|')})$`),
        'it must be written as key=value:NoSchedule',
      ),
    z.strictObject({ key: z.string(), value: z.string().optional(), effect: z.enum(EFFECTS) }),
  ],
  'it must be written as key=value:NoSchedule',
);

const NO_PORTION = 'it must be a count, or a percentage such as 10%';
const portion = z.union(
  [z.int().min(0, NO_PORTION), z.string().regex(/^(100|\d{1,2})%$/, NO_PORTION)],
  NO_PORTION,
);
const NO_DURATION = 'it must be a duration such as 30m';
const duration = z
  .string(NO_DURATION)
  .refine((text) => (secondsOfDuration(text) ?? 0) > 0, NO_DURATION);

const pool = z.strictObject({
  name: z.string().describe('If a pool of this name is found in the input, the entry adds to it.'),
  nodes: z.int().min(0).optional().describe('How many nodes it has.'),
  maxNodes: z.int().min(0).optional().describe('How many an autoscaler may give it.'),
  zones: z.array(z.string()).optional(),
  labels: z
    .record(z.string(), z.string())
    .optional()
    .describe('Of its nodes. Real nodes that have them all are its own.'),
  taints: z.array(taint).optional(),
  cpu: quantity.optional().describe('What pods can have of each node.'),
  memory: quantity.optional(),
  pods: z.int().min(0).optional(),
  maxSurge: portion.optional().describe('How many nodes an upgrade adds before it drains any.'),
  maxUnavailable: portion
    .optional()
    .describe('How many more it drains at the same time. On EKS, how many in all.'),
  drainTimeout: duration.optional().describe('How long an upgrade waits for one drain.'),
  role: z.enum(POOL_ROLES).optional(),
  workloads: z
    .array(z.string())
    .optional()
    .describe('What belongs in it: NAME, KIND/NAME or NAMESPACE/KIND/NAME. * matches any text.'),
});

const database = z.strictObject({
  name: z.string().describe('What findings call it.'),
  engine: z.enum(['postgresql', 'mysql', 'mariadb']),
  maxConnections: z.int().min(1).describe('Its max_connections.'),
  hosts: z
    .array(z.string())
    .optional()
    .describe('The names by which clients reach it. * matches any text.'),
  workloads: z
    .array(z.string())
    .optional()
    .describe('What uses it: NAME, KIND/NAME or NAMESPACE/KIND/NAME. * matches any text.'),
});

const OWNER_SOURCES = ['label', 'codeowners', 'namespace'] as const;

const owners = z.strictObject({
  label: z
    .string()
    .optional()
    .describe('The label that names the owner. By default, team or owner.'),
  from: z
    .array(z.enum(OWNER_SOURCES))
    .optional()
    .describe('Where to look, in order. By default, all three.'),
});

export function settingsSchema(ruleIds: readonly string[]) {
  const rule = z.enum(ruleIds);
  const ignore = z
    .strictObject({
      rule: rule.optional().describe('Without it, every rule.'),
      object: pattern
        .optional()
        .describe('KIND/NAME of the object or workload. * matches any text.'),
      namespace: z.string().optional(),
      path: pattern.optional().describe('A folder, file or glob that holds the finding.'),
      reason: z.string().trim().min(1, 'it must not be empty').describe('Why this is acceptable.'),
    })
    .refine(
      (entry) => entry.rule || entry.object || entry.namespace || entry.path,
      'it would hide every finding; give a rule, object, namespace or path',
    );
  return z
    .strictObject({
      $schema: z.string().optional(),
      version: z
        .literal(1, 'it must be 1, without quotes; a later version needs a newer seatrial')
        .optional()
        .describe('The version of this format.'),
      paths: z.array(z.string()).optional().describe('What to check when no path is given.'),
      exclude: z.array(pattern).optional().describe('Folders, files or globs to leave out.'),
      charts: z
        .array(chart)
        .optional()
        .describe('How to render charts. List one several times for several releases.'),
      images: z.array(image).optional().describe('The Dockerfile or the archive of each image.'),
      sources: z.array(source).optional().describe('Where other repositories are on disk.'),
      pools: z.array(pool).optional().describe('The node pools.'),
      databases: z.array(database).optional().describe('The databases that run elsewhere.'),
      namespace: z.string().optional().describe('The namespace of objects that name none.'),
      kubeVersion: version.optional().describe('The Kubernetes version in use.'),
      targetVersion: version.optional().describe('The Kubernetes version to be ready for.'),
      failOn: z
        .enum(['error', 'warning', 'advice', 'never'])
        .optional()
        .describe('The least severity that gives exit code 1.'),
      rules: z
        .partialRecord(rule, z.enum(['error', 'warning', 'advice', 'off']))
        .optional()
        .describe('The level at which to report each rule.'),
      owners: owners.optional().describe('How to tell whose a workload is.'),
      ignore: z.array(ignore).optional().describe('Findings to accept.'),
    })
    .meta({ title: 'seatrial.yaml' });
}

export type SettingsData = z.infer<ReturnType<typeof settingsSchema>>;
