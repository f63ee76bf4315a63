import type { z } from 'zod';
import { type Field, formatPath, isMapping } from '../../base/field.ts';
import { InputError } from '../../base/problem.ts';
import { locationOf, type SourceFile } from '../../base/source-file.ts';
import { didYouMean } from '../../base/words.ts';
import { parseSingleDocument } from '../../yaml/split-documents.ts';
import { type SettingsData, settingsSchema } from './settings-schema.ts';

/** @throws InputError For the first thing that is wrong, with its line. */
export function parseSettings(
  file: SourceFile,
  ruleIds: readonly string[],
): { data: SettingsData; root: Field } {
  const root = parseSingleDocument(file);
  const schema = settingsSchema(ruleIds);
  const result = schema.safeParse(root.isSet ? withoutYamlCoercion(root) : {});
  if (result.success) return { data: result.data, root };

  // A misspelt key also shows up as a missing one, but the misspelling is the more useful report.
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  const field = root.get(...(issue?.path ?? []).filter((key) => typeof key !== 'symbol'));
  if (issue?.code === 'unrecognized_keys') {
    const [key = ''] = issue.keys;
    const isRule = field.key === 'rules';
    const known = isRule ? ruleIds : keysAt(schema, field);
    throw errorAt(
      field.get(key),
      `There is no ${isRule ? 'rule' : 'setting'} "${key}".${didYouMean(key, known)}`,
    );
  }
  throw errorAt(field, issue ? explain(issue, field) : 'The settings are not valid.');
}

export function errorAt(field: Field, message: string): InputError {
  return new InputError(message, locationOf(field.locate()));
}

function explain(issue: z.core.$ZodIssue, field: Field): string {
  const name = formatPath(field.path) || 'The file';
  if (!field.isSet) return `${name} is required.`;
  if (issue.code === 'invalid_type') {
    const expected: Record<string, string> = {
      array: 'a list',
      object: 'a mapping',
      record: 'a mapping',
      string: 'text',
    };
    return `${name} must be ${expected[issue.expected] ?? issue.expected}.`;
  }
  if (issue.code !== 'invalid_value' || field.key === 'version')
    return `${name}: ${issue.message}.`;
  const written = field.text() ?? JSON.stringify(field.value);
  const choices = issue.values.map(String);
  const complaint =
    field.key === 'rule'
      ? `There is no rule "${written}".`
      : `${name} must be one of ${choices.join(', ')}.`;
  return `${complaint}${didYouMean(written, choices)}`;
}

function keysAt(schema: ReturnType<typeof settingsSchema>, { parent, key: own }: Field): string[] {
  const { charts, images, sources, pools, ignore, owners } = schema.shape;
  if (!parent) return Object.keys(schema.shape);
  if (own === 'owners') return Object.keys(owners.unwrap().shape);
  const list =
    Object.entries({ charts, images, sources, pools }).find(([key]) => key === parent.key)?.[1] ??
    ignore;
  return Object.keys(list.unwrap().element.shape);
}

/** Undoes what YAML makes of `off` (false), of `1.30` (1.3), and of a key with nothing after it. */
function withoutYamlCoercion(field: Field): unknown {
  const { value, key, parent } = field;
  if (Array.isArray(value)) return field.items().map(withoutYamlCoercion);
  if (isMapping(value)) {
    const entries = field.entries().filter(([, child]) => child.isSet);
    return Object.fromEntries(entries.map(([name, child]) => [name, withoutYamlCoercion(child)]));
  }
  if (value === false && parent?.key === 'rules') return 'off';
  if (typeof value !== 'number' || (key !== 'kubeVersion' && key !== 'targetVersion')) return value;
  const { file, range } = field.locate();
  return /[\d.]+$/.exec(file.text.slice(range?.start, range?.end))?.[0] ?? value;
}
