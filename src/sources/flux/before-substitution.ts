// Rules read objects whose variables are filled in. An edit must keep the variables, and copy no value of one.
import { type Addition, type FieldChange, set } from '../../base/change.ts';
import { childOf, Field, formatPath } from '../../base/field.ts';
import { Refusal } from '../../base/refusal.ts';
import { applyEdits, editBetween } from '../../base/text-edit.ts';
import { isScalarValue } from '../../yaml/edit/emit.ts';
import { mapFields, plainValueOf } from '../../yaml/edit/path-edit.ts';
import { envsubst, type Replacement } from './envsubst.ts';
import { lookupIn, type Substitution, substitutionOf } from './post-build.ts';

type ObjectChange = FieldChange | Addition;

/** A text with variables, as it is written. */
interface Written extends Substitution {
  readonly field: Field;
  readonly text: string;
  readonly replacements: readonly Replacement[];
}

/** Matches one variable that is printed as it is. The group is all that comes before its default. */
const PLAIN_VARIABLE = /^(\$\{\w+)(?:(:?=|:-)[^${}]*)?\}$/;

/**
 * Returns the changes that can each stand for one that involves variables, the best first.
 * @throws Refusal
 */
export function beforeSubstitution(change: ObjectChange): ObjectChange[] | undefined {
  for (let outer = change.field.parent; outer; outer = outer.parent) {
    const whole = writtenTextOf(outer);
    if (whole) throw comesFromVariable(whole);
  }
  const written = writtenTextOf(change.field);
  if (change.type === 'remove') return undefined;
  if (change.type === 'move') {
    // Under another key, the variable would mean something else to all who set it.
    if (written && change.value !== undefined && throughVariable(written, '').length > 0)
      throw comesFromVariable(written);
    return undefined;
  }
  const copied = withVariables(change.value);
  if (change.type === 'add' || !written) return copied && [{ ...change, ...copied }];
  const literal = { ...change, ...copied, field: written.field };
  const value = plainValueOf(change.value);
  if (copied || !isScalarValue(value)) return [literal];
  if (isOneVariable(written)) {
    const ways = throughVariable(written, String(value));
    if (!repeats(change.value, written)) return [...ways, literal];
    if (ways.length > 0) return ways;
  }
  return [{ ...literal, value: editedAroundVariables(written, String(value)) }];
}

function writtenTextOf(field: Field): Written | undefined {
  const { value, origin, parent, key } = field;
  const substitution = substitutionOf(parent?.value);
  const text = key === undefined ? undefined : childOf(substitution?.written, key);
  if (!substitution || typeof text !== 'string' || text === value) return undefined;
  const replacements: Replacement[] = [];
  envsubst(text, lookupIn(substitution.variables), (made) => replacements.push(made));
  return { ...substitution, field: new Field(text, origin, parent, key), text, replacements };
}

/** Whether a rule has built a new value out of what the variables in a text gave, which may be a credential. */
function repeats(value: unknown, { replacements }: Written): boolean {
  const wordsOf = (each: string) => each.match(/[\p{L}\p{N}]+/gu) ?? [];
  const given = new Set(replacements.flatMap(({ text }) => wordsOf(text)));
  return typeof value === 'string' && wordsOf(value).some((word) => given.has(word));
}

/** Gives the fields that a value copies their variables back. Returns `undefined` if they have none. */
function withVariables(copying: unknown): { value: unknown } | undefined {
  let hasAny = false;
  const value = mapFields(copying, (field) => {
    const written = substitutionOf(field.value)?.written ?? writtenTextOf(field)?.text;
    if (written === undefined) return field;
    hasAny = true;
    return new Field(written, field.origin, field.parent, field.key);
  });
  return hasAny ? { value } : undefined;
}

function isOneVariable({ text, replacements: [first] }: Written): boolean {
  return first?.start === 0 && first.end === text.length;
}

/** Returns the ways to give a field's one variable another value: where it is set, or else in its default. */
function throughVariable(written: Written, value: string): FieldChange[] {
  const { field, text, variables, uses, replacements } = written;
  const [, head, operator] = PLAIN_VARIABLE.exec(text) ?? [];
  const name = replacements[0]?.name;
  // A variable that also gives other keys stands for something else, such as the replicas in a budget.
  const keys = new Set(uses.filter((use) => use.name === name).map(({ key }) => key));
  if (head === undefined || name === undefined || keys.size > 1) return [];
  if (variables.byName.has(name)) {
    const given = variables.fields.get(name);
    return given ? [set(given, value)] : [];
  }
  const inDefault = operator === undefined ? [] : [set(field, `${head}${operator}${value}}`)];
  return [...inDefault, set(variables.own.get(name), value)];
}

/** @throws Refusal If the edit touches what a variable gives. */
function editedAroundVariables(written: Written, wanted: string): string {
  const { text, replacements } = written;
  const edit = editBetween(applyEdits(text, replacements), wanted);
  let shift = 0;
  for (const { start, end, text: filled } of replacements) {
    if (start - shift >= edit.end) break;
    if (start - shift + filled.length > edit.start) throw comesFromVariable(written);
    shift += end - start - filled.length;
  }
  return applyEdits(text, [{ ...edit, start: edit.start + shift, end: edit.end + shift }]);
}

function comesFromVariable({ field }: Written): Refusal {
  return new Refusal(
    `A variable of Flux's postBuild gives what would have to change in ${formatPath(field.path)}. Change it where it is set.`,
  );
}
