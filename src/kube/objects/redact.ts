import { childOf, type Field, isMapping, type Mapping } from '../../base/field.ts';
import { REDACTED } from '../../base/placeholder.ts';
import { redactCommand, redactVariable } from '../../base/redaction/commands.ts';
import type { Replacer } from '../../base/redaction/mask.ts';
import {
  REACH_PARAMETER,
  READ_ANNOTATION,
  READ_FIELDS,
  READ_HEADER,
  READ_HOST_PATH,
  READ_MAPS,
  READ_UNDER,
} from './read-fields.ts';

/**
 * Returns a copy of an object with only the values that the model reads. Every other field stays
 * set, to a placeholder, so that it reads as unknown and not as absent.
 * @param replace Replaces the parts of commands and requests, which rules compare with each other.
 */
export function redactObject(object: unknown, replace: Replacer = () => REDACTED): unknown {
  return redactValue(object, [], replace);
}

/**
 * Whether a finding that points at a field may quote its value. That holds also for a field that is
 * not read, such as `dnsPolicy`, as long as it is no part of anything of free form.
 */
export function isQuotable(field: Field, object: Field): boolean {
  const names = namesOf(field).slice(namesOf(object).length);
  const [name = '', holder = ''] = names.toReversed();
  const holders = names.slice(0, -1);
  if (holder === 'annotations') return READ_ANNOTATION.test(name);
  if (!holders.every((each) => READ_FIELDS.has(each) || READ_MAPS.has(each))) return false;
  if (READ_MAPS.has(holder) || READ_FIELDS.has(name) || READ_MAPS.has(name)) return true;
  if (READ_UNDER.has(name)) return READ_UNDER.get(name)?.has(holder) ?? false;
  return (
    holders.length > 0 &&
    typeof field.value !== 'object' &&
    !/^(command|args|annotations)$/.test(name)
  );
}

/** Returns what may be quoted of a value that a quotable field has, or had. */
export function quotablePartOf(value: unknown, field: Field): unknown {
  return redactValue(value, namesOf(field), () => REDACTED);
}

/** Returns what `redactObject` leaves of one field, without the work for the rest of its object. */
export function redactedPartOf(field: Field, object: Field): unknown {
  const { parent, key } = field;
  if (field === object || !parent || key === undefined) return redactObject(field.value);
  const holders = namesOf(parent).slice(namesOf(object).length);
  const isHolderRead = holders.every((each) => READ_FIELDS.has(each) || READ_MAPS.has(each));
  return isHolderRead && isMapping(parent.value) && typeof key === 'string'
    ? redactField(parent.value, key, holders, () => REDACTED)
    : childOf(redactedPartOf(parent, object), key);
}

function namesOf({ path }: Field): string[] {
  return path.filter((key) => typeof key === 'string');
}

/** @param names The keys that lead to the value, without the indexes of lists. */
function redactValue(value: unknown, names: readonly string[], replace: Replacer): unknown {
  if (Array.isArray(value)) return value.map((item) => redactValue(item, names, replace));
  if (!isMapping(value)) return value;
  const copy = mapValues(value, (key) => redactField(value, key, names, replace));
  return Array.isArray(value['env']) ? { ...copy, env: withUsedNumbers(copy, value['env']) } : copy;
}

function redactField(
  holder: Mapping,
  key: string,
  names: readonly string[],
  replace: Replacer,
): unknown {
  const value = holder[key];
  const holderName = names.at(-1) ?? '';
  const name = String(holder['name']);
  if (value === undefined || value === null || value === '' || typeof value === 'boolean')
    return value;
  if (holderName === 'annotations') return READ_ANNOTATION.test(key) ? value : REDACTED;
  if (key === 'value' && (typeof value === 'string' || typeof value === 'number')) {
    if (holderName === 'env') return redactVariable(name, String(value));
    if (holderName === 'httpHeaders')
      return READ_HEADER.test(name) ? value : replace(String(value));
  }
  if (key === 'path' && holderName === 'httpGet' && typeof value === 'string')
    return names.includes('lifecycle')
      ? REDACTED
      : value.replace(/(?<=[?#]).+/s, (query) => replace(query));
  if (key === 'path' && holderName === 'hostPath' && typeof value === 'string')
    return READ_HOST_PATH.test(value) ? value : REDACTED;
  if ((key === 'command' || key === 'args') && Array.isArray(value))
    return redactWords(holder, key, replace);
  if (key === 'parameters' && holder['kind'] === 'StorageClass' && isMapping(value))
    return mapValues(value, (each) => (REACH_PARAMETER.test(each) ? value[each] : REDACTED));
  if (key === 'message') return holder['reason'] === 'SyncFailed' ? value : REDACTED;
  if (holderName === 'metadata' && names.at(-2) === 'triggers')
    return /^(type|value|containerName)$/.test(key) ? value : REDACTED;
  if (typeof value === 'number' || (READ_MAPS.has(holderName) && typeof value === 'string'))
    return value;
  const isRead =
    READ_FIELDS.has(key) ||
    READ_MAPS.has(key) ||
    key === 'annotations' ||
    READ_UNDER.get(key)?.has(holderName);
  if (isRead) return redactValue(value, [...names, key], replace);
  if (Array.isArray(value)) return value.map(() => REDACTED);
  return isMapping(value) && Object.keys(value).length === 0 ? value : REDACTED;
}

/** A container's `args` go on from its `command`, so the two are read as one. */
function redactWords(holder: Mapping, key: 'command' | 'args', replace: Replacer): string[] {
  const [command = [], args = []] = [holder['command'], holder['args']].map((list) =>
    Array.isArray(list) ? list.map(String) : [],
  );
  if (key === 'command') return redactCommand(command, 'program', replace);
  const beginning = command.length > 0 ? 'program' : 'arguments';
  return redactCommand([...command, ...args], beginning, replace).slice(command.length);
}

/** Puts back the numbers that the kept parts of commands refer to, as in `sleep $DELAY`. */
function withUsedNumbers(
  { env, command, args, lifecycle }: Mapping,
  written: readonly unknown[],
): unknown {
  const references = JSON.stringify([command, args, lifecycle]).matchAll(
    /(?:sleep|-w|-p|--workers|--threads|--processes|--graceful-timeout|:)[\s=",\\]*\$[{(]?(\w+)/g,
  );
  const used = new Set(Array.from(references, ([, name]) => name));
  if (!Array.isArray(env) || used.size === 0) return env;
  return written.map((item, index): unknown =>
    isMapping(item) && used.has(String(item['name'])) && /^\d{1,5}$/.test(String(item['value']))
      ? { name: item['name'], value: item['value'] }
      : env[index],
  );
}

function mapValues(mapping: Mapping, valueFor: (key: string) => unknown): Mapping {
  return Object.fromEntries(Object.keys(mapping).map((key) => [key, valueFor(key)]));
}
