import { labelKeyFault, labelValueFault } from '../objects/labels.ts';
import {
  allOf,
  faultGiven,
  integer,
  isWritten,
  itemsOf,
  listOf,
  needs,
  oneOf,
  record,
  text,
  uniqueBy,
  VALID,
} from './shape.ts';
import { expressions, labels, positive, selector } from './value-shapes.ts';

const unlessEmpty = (faultOf: (value: string) => string | undefined) =>
  text((value) => (value === '' ? undefined : faultOf(value)));

const toleration = record(
  {
    key: unlessEmpty(labelKeyFault),
    // Gt and Lt need a feature gate that no release turns on by default.
    operator: oneOf('Equal', 'Exists'),
    value: text(labelValueFault),
    effect: oneOf('NoSchedule', 'PreferNoSchedule', 'NoExecute'),
    tolerationSeconds: integer(-Infinity, Infinity),
  },
  ({ key, operator, value, effect, tolerationSeconds }) => {
    if (operator === 'Exists' && value)
      return faultGiven([value], 'Exists takes no value', 'value');
    if (operator !== 'Exists' && !key)
      return faultGiven([operator], 'a toleration without a key needs the operator Exists');
    return isWritten(tolerationSeconds) && effect !== 'NoExecute'
      ? faultGiven(
          [effect, tolerationSeconds],
          'it needs the effect NoExecute',
          'tolerationSeconds',
        )
      : VALID;
  },
);

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';
const weight = integer(1, 100);

const podTerm = record(
  { labelSelector: selector, namespaceSelector: selector, topologyKey: text(labelKeyFault) },
  needs('topologyKey'),
);
const podTerms = record({
  [REQUIRED]: listOf(podTerm),
  [PREFERRED]: listOf(
    record({ weight, podAffinityTerm: podTerm }, needs('weight', 'podAffinityTerm')),
  ),
});

const nodeTerm = record({ matchExpressions: expressions(text(), 'Gt', 'Lt') });
const nodeTerms = record({
  [REQUIRED]: record({ nodeSelectorTerms: listOf(nodeTerm) }, ({ nodeSelectorTerms: terms }) =>
    itemsOf(terms).length === 0
      ? faultGiven([terms], 'it needs at least one term', 'nodeSelectorTerms')
      : VALID,
  ),
  [PREFERRED]: listOf(record({ weight, preference: nodeTerm }, needs('weight'))),
});

const nodePolicy = oneOf('Honor', 'Ignore');
const spread = allOf(
  record(
    {
      maxSkew: positive,
      minDomains: positive,
      topologyKey: text(),
      whenUnsatisfiable: oneOf('DoNotSchedule', 'ScheduleAnyway'),
      labelSelector: selector,
      nodeAffinityPolicy: nodePolicy,
      nodeTaintsPolicy: nodePolicy,
    },
    needs('maxSkew', 'topologyKey', 'whenUnsatisfiable'),
  ),
  record({}, ({ minDomains, whenUnsatisfiable }) =>
    isWritten(minDomains) && whenUnsatisfiable === 'ScheduleAnyway'
      ? faultGiven([minDomains], 'it needs whenUnsatisfiable: DoNotSchedule', 'minDomains')
      : VALID,
  ),
);

/** The fields of a pod that say where it may run. */
export const PLACEMENT = {
  nodeSelector: labels,
  tolerations: listOf(toleration),
  affinity: record({ nodeAffinity: nodeTerms, podAffinity: podTerms, podAntiAffinity: podTerms }),
  topologySpreadConstraints: allOf(listOf(spread), uniqueBy('topologyKey', 'whenUnsatisfiable')),
};
