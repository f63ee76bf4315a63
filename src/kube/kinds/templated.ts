import type { Field, Key } from '../../base/field.ts';
import { hookOf } from '../objects/hook.ts';
import { GENERATED, type Labels, readLabels } from '../objects/labels.ts';
import type { KubeObject } from '../objects/object.ts';
import { readLabelSelector, readSelector } from '../objects/selector.ts';
import { readPod } from '../pods/pod.ts';
import type { Strategy } from '../workloads/strategy.ts';
import type { Workload } from '../workloads/workload.ts';
import { isScalableKind, type WorkloadKind } from './kind.ts';

/** Describes a kind whose object holds one pod template, as all built-in kinds do. */
export interface TemplatedKind extends Pick<
  WorkloadKind,
  'resource' | 'title' | 'controller' | 'podLabels' | 'replicaSetHashLabel'
> {
  /** By default the template is at `spec.template`. */
  readonly templatePath?: readonly Key[];
  /** Only kinds that roll out have this. Returns undefined for a placeholder or invalid value. */
  readStrategy?(spec: Field, apiVersion: string): Strategy | undefined;
  /** Corrects what is different about this kind, once the common fields have been read. */
  adjust?(workload: Workload): Workload;
}

const DEFAULT_TEMPLATE_PATH = ['spec', 'template'];

export function templatedKind(kind: TemplatedKind): WorkloadKind {
  return {
    ...kind,
    rollsOut: kind.readStrategy !== undefined,
    templateOf: (object) => templateIn(object, kind),
    read: (object) => [readTemplated(object, kind)],
  };
}

/** @param templateOwner The object that holds the pod template, if `object` borrows it. */
export function readTemplated(
  object: KubeObject,
  kind: TemplatedKind,
  templateOwner = object,
): Workload {
  const { controller } = kind;
  const spec = object.field.get('spec');
  const template = templateIn(templateOwner, kind);
  const isScalable = isScalableKind(kind);
  const fixedReplicas = controller === 'daemon' ? undefined : 1;
  const workload: Workload = {
    object,
    kind: kind.resource.kind,
    controller,
    spec,
    pod: readPod(template, object.namespace, labelsOfPods(template, kind)),
    ...selectorOf(spec.get('selector').isSet ? object : templateOwner, template),
    replicas: isScalable ? spec.get('replicas').count(1) : fixedReplicas,
    isScalable,
    isLongRunning: controller !== 'job',
    rollsOut: kind.readStrategy !== undefined,
    strategy: kind.readStrategy?.(spec, object.apiVersion),
    hook: hookOf(object),
  };
  return kind.adjust?.(workload) ?? workload;
}

function templateIn(
  { field }: KubeObject,
  { templatePath = DEFAULT_TEMPLATE_PATH }: TemplatedKind,
): Field {
  return field.get(...templatePath);
}

function labelsOfPods(template: Field, { podLabels }: TemplatedKind): Labels {
  const labels = readLabels(template.get('metadata', 'labels'));
  // Whoever writes a Job's selector by hand writes all of its labels too.
  if (template.parent?.get('manualSelector').value === true) return labels;
  for (const key of podLabels) if (!labels.has(key)) labels.set(key, GENERATED);
  return labels;
}

type Selection = Pick<Workload, 'selector' | 'selectorField'>;

function selectorOf({ field, apiVersion }: KubeObject, template: Field): Selection {
  const written = field.get('spec', 'selector');
  return !written.isSet && /^(extensions|apps)\/v1beta1$/.test(apiVersion)
    ? plainSelection(template.get('metadata', 'labels'))
    : { selector: readSelector(written), selectorField: written };
}

/** Reads a mapping of labels as a selector, with no `matchLabels` around it. */
export function plainSelection(labels: Field): Selection {
  return { selector: readLabelSelector(labels), selectorField: labels };
}
