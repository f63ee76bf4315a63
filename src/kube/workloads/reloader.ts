import { withPattern } from '../../base/bounded-regex.ts';
import type { Field } from '../../base/field.ts';
import { annotationOf, type KubeObject } from '../objects/object.ts';
import type { Workload } from './workload.ts';

const DOMAIN = 'reloader.stakater.com';
/** These are the words that Go's `ParseBool` reads as true. */
const TRUE_TO_GO = /^(1|t|T|true|TRUE|True)$/;

/** Whether Stakater's Reloader is asked to roll a workload when a ConfigMap or Secret that it reads changes. */
export function isReloadedBy({ object, pod }: Workload, settings: KubeObject): boolean {
  const type = settings.kind.toLowerCase();
  const isOn = (field: Field, key: string) => annotationOf(field, key).text() === 'true';
  const listed = (field: Field, key: string) =>
    annotationOf(field, key)
      .text()
      ?.split(',')
      .map((name) => name.trim()) ?? [];
  if (isOn(settings.field, `${DOMAIN}/ignore`)) return false;
  const keys = [
    `${DOMAIN}/auto`,
    `${type}.${DOMAIN}/auto`,
    `${type}.${DOMAIN}/reload`,
    `${DOMAIN}/search`,
  ];
  // Reloader turns to the pods' annotations only if the workload has none of these.
  const holder = keys.some((key) => annotationOf(object.field, key).isSet)
    ? object.field
    : pod.field;
  if (listed(object.field, `${type}s.exclude.${DOMAIN}/reload`).includes(settings.name))
    return false;
  const isAutomatic = (key: string) => TRUE_TO_GO.test(annotationOf(holder, key).text() ?? '');
  return (
    isAutomatic(`${DOMAIN}/auto`) ||
    isAutomatic(`${type}.${DOMAIN}/auto`) ||
    (isOn(holder, `${DOMAIN}/search`) && isOn(settings.field, `${DOMAIN}/match`)) ||
    listed(holder, `${type}.${DOMAIN}/reload`).some(
      (pattern) => withPattern(`^${pattern}$`, '', (each) => each.test(settings.name))?.result,
    )
  );
}
