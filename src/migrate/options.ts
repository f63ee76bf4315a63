import { REDACTED } from '../base/placeholder.ts';
import { InputError, refuseEmpty } from '../base/problem.ts';
import { redactAddress } from '../base/redaction/addresses.ts';
import { labelKeyFault, labelValueFault } from '../kube/objects/labels.ts';
import type { ClusterAddress } from '../sources/cluster/address.ts';
import type { MigrationResult } from './result.ts';
import type { Ref } from './step.ts';

export interface MigrateOptions extends ClusterAddress {
  /** KIND/NAME of a live Deployment, StatefulSet or DaemonSet. */
  readonly workload: string;
  /** Default: the context's. */
  readonly namespace?: string;
  /** Labels to give its pods and its selector. */
  readonly labels?: Readonly<Record<string, string>>;
  /** Labels to remove from its pods and its selector. */
  readonly removeLabels?: readonly string[];
  /** Instead of labels: the corrected manifests, chart or overlay. */
  readonly to?: string;
  readonly values?: readonly string[];
  readonly set?: readonly string[];
  /** The chart's release. Default: the workload's own. Any other implies `sideBySide`. */
  readonly releaseName?: string;
  /** The name of the new workload. It implies `sideBySide`. */
  readonly name?: string;
  /** Bring up a new workload beside it, and then remove it. Default: change it in place. */
  readonly sideBySide?: boolean;
  /** Go ahead although a rollout leaves the workload with no pod for a moment. Default: false. */
  readonly allowDowntime?: boolean;
  /** Carry the plan out, or resume one that was begun. Default: only plan. */
  readonly apply?: boolean;
  /** Undo the steps of a migration that has not finished. */
  readonly rollback?: boolean;
  /** Called once, before the first change. Without it, `apply` counts as consent. */
  readonly confirm?: (question: string, plan: MigrationResult) => Promise<boolean>;
  /** How long each verification may take. Default: 600. */
  readonly timeoutSeconds?: number;
  /** How long proxies get to follow a change of route. Default: 15. */
  readonly settleSeconds?: number;
  /** A URL that must answer with a status below 400 after each change of route. */
  readonly url?: string;
  /** Stops the migration between two commands. It can then be resumed or rolled back. */
  readonly signal?: AbortSignal;
  readonly onStep?: (step: {
    readonly number: number;
    readonly total: number;
    readonly title: string;
    readonly isUndo: boolean;
  }) => void;
  /** Default: the process's working folder. */
  readonly cwd?: string;
}

const KINDS: readonly (readonly [RegExp, string])[] = [
  [/^deploy(ments?)?$/, 'Deployment'],
  [/^(statefulsets?|sts)$/, 'StatefulSet'],
  [/^(daemonsets?|ds)$/, 'DaemonSet'],
];

/** @throws InputError */
export function workloadRefOf({ workload }: MigrateOptions): Ref {
  const [, written = '', name] = /^([a-z]+)(?:\.apps)?\/([a-z\d][a-z\d.-]*)$/i.exec(workload) ?? [];
  const kind = KINDS.find(([pattern]) => pattern.test(written.toLowerCase()))?.[1];
  if (kind !== undefined && name !== undefined) return { kind, name };
  throw new InputError(
    /^(cron)?jobs?$/i.test(written)
      ? 'A Job needs no migration: correct its labels, and delete the old one with its pods.'
      : `"${workload}" is not a Deployment, StatefulSet or DaemonSet. Write it as in Deployment/web.`,
  );
}

/**
 * Validates the options, and returns them as flags that can be compared, or '' if there are none.
 * @throws InputError
 */
export function requestOf(options: MigrateOptions): string {
  const {
    labels = {},
    removeLabels = [],
    to,
    name,
    releaseName,
    values = [],
    set = [],
    url,
  } = options;
  refuseEmpty({ '--to': to });
  const keys = [...Object.keys(labels), ...removeLabels];
  const faults = [
    ...keys.map((key) => labelKeyFault(key) && `"${key}" is not a label: ${labelKeyFault(key)}.`),
    ...Object.values(labels).map(
      (value) => labelValueFault(value) && `"${value}" is not a value: ${labelValueFault(value)}.`,
    ),
    new Set(keys).size < keys.length && 'A label is both given and removed.',
    to !== undefined && keys.length > 0 && 'Give either labels or --to, not both.',
    to === undefined &&
      (releaseName ?? values[0] ?? set[0]) !== undefined &&
      '--release-name, --values and --set are for the chart that --to names.',
    name !== undefined &&
      !/^[a-z\d]([a-z\d.-]*[a-z\d])?$/.test(name) &&
      `"${name}" is not a name that a workload can have.`,
    url !== undefined &&
      !(URL.canParse(url) && /^https?:/.test(url)) &&
      `--url wants an http or https address, not "${redactAddress(url)}".`,
    options.rollback && options.apply && 'Give either --apply or --rollback, not both.',
  ];
  const fault = faults.find(Boolean);
  if (fault) throw new InputError(fault);
  return [
    ...Object.entries(labels)
      .map(([key, value]) => `--label ${key}=${value}`)
      .toSorted(),
    ...removeLabels.map((key) => `--remove-label ${key}`).toSorted(),
    ...Object.entries({ to, name, 'release-name': releaseName }).flatMap(([flag, value]) =>
      value === undefined ? [] : `--${flag} ${value}`,
    ),
    ...values.map((path) => `--values ${path}`),
    ...set.map((assignment) => `--set ${assignment}`),
  ].join(' ');
}

/** Keeps the first key of a `--set`. A value with a comma in it would pass for further keys. */
export function redactAssignment(assignment: string): string {
  return `${/^[^=]*=/.exec(assignment)?.[0] ?? ''}${REDACTED}`;
}

/** Returns a request as it may be printed. */
export function redactRequest(request: string): string {
  const [flags = '', ...assignments] = request.split(' --set ');
  return [flags, ...assignments.map(redactAssignment)].join(' --set ');
}

/** A journal may hold its request with some values redacted, and then the keys must do. */
export function isSameRequest(given: string, stored: string): boolean {
  return stored.includes(REDACTED)
    ? redactRequest(given) === redactRequest(stored)
    : given === stored;
}
