import { getOrCreate } from '../../base/collections.ts';
import type { Field, Key } from '../../base/field.ts';
import { isPlaceholder, placeholderIn, REDACTIONS } from '../../base/placeholder.ts';
import type { SourceFile } from '../../base/source-file.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import type { FieldNeed, Need } from '../../rules/needs.ts';

/** A value that someone fills in later, and what it keeps the rules from seeing. */
export interface Placeholder {
  readonly text: string;
  readonly needs: readonly Need[];
  /** Whether it is in a name, a namespace, a label or a selector, by which objects find each other. */
  readonly isLink: boolean;
}

export const EVERY_FIELD: readonly FieldNeed[] = [
  'replicas',
  'strategy',
  'selector',
  'annotations',
  'probes',
  'termination',
  'resources',
  'placement',
  'ports',
  'volumes',
];

/** What the fields of a workload are needed for, by the key that they lie under. The innermost key counts. */
const NEEDS_BY_KEY = new Map<Key, readonly Need[]>([
  ...needsUnder(['replicas'], 'replicas'),
  ...needsUnder(
    ['strategy'],
    'strategy',
    'updateStrategy',
    'minReadySeconds',
    'paused',
    'podManagementPolicy',
  ),
  ...needsUnder(['probes'], 'livenessProbe', 'readinessProbe', 'startupProbe'),
  ...needsUnder(
    ['termination'],
    'lifecycle',
    'terminationGracePeriodSeconds',
    'activeDeadlineSeconds',
  ),
  ...needsUnder(['termination', 'resources'], 'restartPolicy'),
  ...needsUnder(['image', 'source'], 'command', 'args', 'mountPath', 'subPath'),
  ...needsUnder(['resources'], 'resources'),
  ...needsUnder(
    ['placement'],
    'nodeSelector',
    'affinity',
    'tolerations',
    'topologySpreadConstraints',
    'nodeName',
    'priorityClassName',
    'hostNetwork',
    'hostPort',
  ),
  ...needsUnder(['ports'], 'ports'),
  ...needsUnder(
    ['volumes'],
    'persistentVolumeClaim',
    'volumeClaimTemplates',
    'mountPropagation',
    'terminationMessagePath',
  ),
  ...needsUnder(['annotations'], 'ttlSecondsAfterFinished', 'suspend', 'ownerReferences'),
  ...needsUnder(['image'], 'securityContext', 'shareProcessNamespace'),
  ...needsUnder(['versions'], 'apiVersion'),
]);

/** What a placeholder hides if it stands for the whole of one of these. */
const NEEDS_OF_WHOLE = new Map<Key, readonly Need[]>([
  ...needsUnder(EVERY_FIELD, 'spec', 'template', 'jobTemplate', 'containers', 'initContainers'),
  ...needsUnder(['volumes'], 'volumes', 'volumeMounts'),
  ...needsUnder(['annotations'], 'annotations'),
]);

/** Scripts, variables and tags are full of `$`. The reading of the image tells where that matters. */
const READ_WITH_THE_IMAGE = new Set<Key>(['command', 'args', 'env', 'envFrom', 'image']);
/** Kubernetes expands only `$(NAME)`, so an argument of these forms waits for someone else to fill it in. */
const OPEN_ARGUMENT = /^(\$\{\w+\}|\{\{.*\}\})$/;
const DECISIVE_ANNOTATION =
  /safe-to-evict|do-not-(disrupt|evict)|\/hook|paused|agent-(inject$|pre-populate-only)|^dapr\.io\/enable/;

function needsUnder(needs: readonly Need[], ...keys: readonly string[]) {
  return keys.map((key) => [key, needs] as const);
}

const filesWithPlaceholders = new WeakMap<SourceFile, boolean>();

/**
 * Returns the placeholders in an object that can matter.
 * @param ownNeed For an object that is no workload: the need that its `spec` meets.
 */
export function placeholdersIn({ field }: KubeObject, ownNeed?: Need): Placeholder[] {
  const file = field.origin.writtenIn;
  // Most files have no placeholder, which one search of the text shows.
  if (file && !getOrCreate(filesWithPlaceholders, file, () => isPlaceholder(file.text))) return [];
  const found: Placeholder[] = [];
  const visit = (value: unknown, path: readonly Key[]): void => {
    if (typeof value === 'string') {
      // What a snapshot left out is nothing that a rule reads.
      if (
        isPlaceholder(value) &&
        isPlaceholder(withoutPodFields(value.replaceAll(REDACTIONS, ''), path, field))
      )
        found.push(placeholderAt(path, value, ownNeed));
    } else if (typeof value === 'object' && value !== null) {
      for (const [key, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
        if (key === 'status') continue;
        if (isPlaceholder(key)) found.push(placeholderAt([...path, key], String(key), ownNeed));
        visit(child, [...path, key]);
      }
    }
  };
  visit(field.value, []);
  return found.filter(({ needs, isLink }) => isLink || needs.length > 0);
}

/** The kubelet itself fills in `$(NAME)` where the container takes NAME from a field of its pod, such as its address. */
function withoutPodFields(text: string, path: readonly Key[], object: Field): string {
  const holderAt = path.findIndex((key) => READ_WITH_THE_IMAGE.has(key));
  if (holderAt === -1 || !text.includes('$(')) return text;
  const variables = object.get(...path.slice(0, holderAt), 'env').items();
  const isPodField = (name: string) =>
    variables.some(
      (each) => each.valueAt('name') === name && each.get('valueFrom', 'fieldRef').isSet,
    );
  return text.replaceAll(/\$\((\w+)\)/g, (whole, name: string) => (isPodField(name) ? '' : whole));
}

function placeholderAt(
  path: readonly Key[],
  value: string,
  ownNeed: Need | undefined,
): Placeholder {
  const text = placeholderIn(value) ?? '';
  const isMetadata = path[0] === 'metadata';
  const isName = isMetadata && (path[1] === 'name' || path[1] === 'namespace');
  const isSelector =
    path[0] === 'spec' &&
    (path[1] === 'selector' || (path[1] === 'scaleTargetRef' && path[2] === 'name'));
  const isLabel = path.includes('labels');
  const isLink = isName || isSelector || isLabel;
  const holder = path.find((key) => READ_WITH_THE_IMAGE.has(key));
  const isArgument = (holder === 'command' || holder === 'args') && OPEN_ARGUMENT.test(value);
  if (holder && !isArgument)
    return {
      text,
      needs: ownNeed ? [] : ['template'],
      isLink: false,
    };
  if (isName || (path.at(-1) === 'name' && path.at(-3) === 'containers'))
    return { text, needs: ownNeed || path[1] === 'namespace' ? [] : ['names'], isLink };
  if (path.at(-2) === 'annotations')
    return {
      text,
      needs: DECISIVE_ANNOTATION.test(String(path.at(-1))) ? [ownNeed ?? 'annotations'] : [],
      isLink,
    };
  const needs = ownNeed ? needsOfOther(path, ownNeed) : needsOfWorkloadField(path);
  // The same placeholder on both sides of a link is the same value, so only a link that hangs on it is in doubt.
  const isValidated = isLink || needs.length > 0;
  return { text, needs: isValidated ? [...(isLink ? [] : needs), 'values'] : [], isLink };
}

function needsOfOther([top]: readonly Key[], ownNeed: Need): readonly Need[] {
  if (top === 'apiVersion') return [ownNeed, 'versions'];
  return top === 'metadata' ? [] : [ownNeed];
}

function needsOfWorkloadField(path: readonly Key[]): readonly Need[] {
  const whole = NEEDS_OF_WHOLE.get(path.findLast((key) => typeof key === 'string') ?? '');
  return whole ?? path.map((key) => NEEDS_BY_KEY.get(key)).findLast(Boolean) ?? [];
}
