import { ignores, kindVariable } from '../cel/object.ts';
import { all, type Cel, indented, not, quoted } from '../cel/syntax.ts';
import type { Guard } from '../guard.ts';

/** On a creation, Kyverno's `oldObject` is an empty map where Kubernetes has null. */
const IS_CREATION: Cel = 'oldObject == null || !has(oldObject.spec)';

/** Skips changes to labels, finalizers and owners, and any change to an object being deleted. */
export const CHANGES_SPEC: Cel = `object != null && !has(object.metadata.deletionTimestamp) && (${IS_CREATION} || object.spec != oldObject.spec)`;

/**
 * Returns the CEL of one policy, in the fields that all three engines take from Kubernetes.
 * @param others The objects to compare with. By default the guard is evaluated just once.
 */
export function programOf(guard: Guard, others: Cel = '[dyn(object)]') {
  const { rule, subject, other } = guard;
  const culprit = other?.name ?? 'itself';
  const message = `variables.culprits.map(${culprit}, [dyn(object)].map(${subject.name},\n${indented(guard.message)})[0])[0]`;
  return {
    variables: [
      { name: kindVariable(subject.name), expression: 'string(object.kind)' },
      ...(other ? [{ name: kindVariable(other.name), expression: quoted(other.kind) }] : []),
      {
        name: 'newAndOld',
        expression: `${IS_CREATION} ? [dyn(object)] : [dyn(object), dyn(oldObject)]`,
      },
      {
        name: 'culprits',
        expression: `${others}.filter(${culprit},\n${indented(isCulprit(guard))})`,
      },
    ],
    validations: [
      {
        expression: 'size(variables.culprits) == 0',
        message: `See seatrial explain ${rule}.`,
        messageExpression: `${message} + ${quoted(` (seatrial explain ${rule})`)}`,
      },
    ],
  };
}

function isCulprit({ rule, subject, other, fault, provided }: Guard): Cel {
  // An update is not to blame for a fault that the old version had as well.
  const isNew = `variables.newAndOld.map(${subject.name},\n${indented(fault)}\n) in [[true], [true, false]]`;
  const stands = all(
    ...(provided ? [provided] : []),
    not(ignores(subject.name, rule)),
    ...(other ? [not(ignores(other.name, rule))] : []),
  );
  const isAnother = other
    ? [
        `!has(${other.name}.metadata.deletionTimestamp)`,
        `(${other.name}.metadata.name != object.metadata.name || object.kind != ${quoted(other.kind)})`,
      ]
    : [];
  return all(...isAnother, isNew, `[dyn(object)].exists(${subject.name},\n${indented(stands)})`);
}
