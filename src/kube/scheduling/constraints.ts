import type { Field } from '../../base/field.ts';
import { nodeRequirementsOf, requiredNodeTerms } from '../nodes/node-selection.ts';
import type { Requirement } from '../objects/selector.ts';
import type { Container } from '../pods/container.ts';
import { requiredTerms } from '../pods/pod-affinity.ts';
import { hostPortsOf, type Pod } from '../pods/pod.ts';
import { isExtendedResource } from '../pods/resources.ts';

/** Nearly every node has this label, so selecting it narrows nothing. */
const isLinux = ({ key, values }: Requirement) =>
  key === 'kubernetes.io/os' && values.includes('linux');

/** Returns the first field by which a pod needs more of a node than room, or undefined if any node would do. */
export function hardConstraintOf(pod: Pod): Field | undefined {
  const { spec } = pod;
  const terms = requiredNodeTerms(pod);
  const selecting = terms.isSet ? terms : spec.get('nodeSelector');
  if (selecting.isSet && nodeRequirementsOf(pod).some((term) => !term.every(isLinux)))
    return selecting;
  if (spec.get('nodeName').isSet) return spec.get('nodeName');
  const spreads = spec.get('topologySpreadConstraints').items();
  return (
    (requiredTerms(pod, 'podAffinity')[0] ?? requiredTerms(pod, 'podAntiAffinity')[0])?.field ??
    spreads.find((each) => each.get('whenUnsatisfiable').value !== 'ScheduleAnyway') ??
    hostPortsOf(pod)[0]?.field ??
    pod.containers.map(deviceOf).find(Boolean)
  );
}

/** An extended resource, such as a GPU, is only on some nodes. */
function deviceOf({ field }: Container): Field | undefined {
  return field
    .get('resources', 'limits')
    .entries()
    .find(([name]) => isExtendedResource(name))?.[1];
}
