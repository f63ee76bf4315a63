import { resolve } from 'node:path';
import { stringify } from 'yaml';
import { childOf, type Mapping } from '../../base/field.ts';
import { statOf } from '../../base/paths.ts';
import { InputError } from '../../base/problem.ts';
import { type Location, SourceFile } from '../../base/source-file.ts';
import { parseAsHelmfile, parseOutput } from './documents.ts';
import { Execution, type TemplateFunction } from './go-template/execute.ts';
import { PURE_FUNCTIONS } from './go-template/functions.ts';
import { asMapping, asText, copyOf, put, TemplateError, tooLarge } from './go-template/values.ts';
import type { Inputs } from './inputs.ts';
import {
  NEEDS_NETWORK,
  NEEDS_PROGRAM,
  NEEDS_VALUES,
  NEEDS_VARIABLE,
  Obstacle,
  RUNS_CODE,
} from './obstacle.ts';

/**
 * Evaluates one of helmfile's templates. It starts no program, and reads only files of the repository.
 * @param folder The folder from which paths count, and whose `_*.tpl` files are loaded.
 * @throws InputError, Obstacle
 */
export function evaluate(
  text: string,
  data: Mapping,
  folder: string,
  location: Location,
  inputs: Inputs,
): string {
  const functions = new Map(
    Object.entries<TemplateFunction>({
      ...PURE_FUNCTIONS,
      ...HELMFILE_FUNCTIONS,
      ...functionsOfMachine(folder, location, inputs),
      tpl: (inner, dot) => execution.render(asText(inner), dot),
      include: (name, dot) => execution.include(asText(name), dot),
    }),
  );
  const execution: Execution = new Execution((name) => functions.get(name));
  try {
    for (const path of inputs.matches(folder, '_*.tpl')) execution.define(inputs.read(path).text);
    // A template may change the mappings that it is given.
    return execution.render(text, copyOf(data));
  } catch (thrown) {
    const error = asTemplateError(thrown);
    if (!(error instanceof TemplateError)) throw error;
    if (error.code === 'invalid')
      throw new InputError(`This template does not parse: ${error.message}.`, location);
    throw new Obstacle(
      error.code === 'fails' ? NEEDS_VALUES : NEEDS_PROGRAM,
      error.message,
      location,
    );
  }
}

const at = (path: unknown, whole: unknown) =>
  asText(path).split('.').filter(Boolean).reduce(childOf, whole);

const HELMFILE_FUNCTIONS: Readonly<Record<string, TemplateFunction>> = {
  get(path, ...rest) {
    const value = at(path, rest.at(-1));
    if (value !== undefined) return value;
    if (rest.length < 2) throw new TemplateError('fails', 'no value for get');
    return rest[0];
  },
  getOrNil: at,
  required(_, value) {
    if (value === null || value === '') throw new TemplateError('fails', 'a required value');
    return value;
  },
  setValueAtPath(path, value, whole) {
    const keys = asText(path).split('.');
    put(asMapping(keys.slice(0, -1).reduce(childOf, whole)), keys.at(-1) ?? '', value);
    return whole;
  },
  // helm reads the result as YAML 1.1, so words such as "on" need their quotes.
  toYaml: (value) => stringify(copyOf(value), { lineWidth: 0, version: '1.1' }),
};

function functionsOfMachine(
  folder: string,
  location: Location,
  inputs: Inputs,
): Record<string, TemplateFunction> {
  const stop = (why: Obstacle['why'], detail: string) => {
    throw new Obstacle(why, detail, location);
  };
  const variable = (name: unknown) =>
    inputs.context.options.allowPlugins ? process.env[asText(name)] : undefined;
  const statAt = (path: unknown) => {
    const whole = resolve(folder, asText(path));
    return inputs.isWithinBounds(whole) ? statOf(whole) : undefined;
  };
  const fromYaml = (text: unknown) =>
    parseOutput(asText(text), new SourceFile(location.file, ''), parseAsHelmfile).value;
  return {
    exec: () => stop(RUNS_CODE, 'exec'),
    envExec: () => stop(RUNS_CODE, 'envExec'),
    fetchSecretValue: () => stop(NEEDS_NETWORK, 'fetchSecretValue'),
    expandSecretRefs: () => stop(NEEDS_NETWORK, 'expandSecretRefs'),
    getHostByName: () => stop(NEEDS_NETWORK, 'getHostByName'),
    requiredEnv: (name) => variable(name) || stop(NEEDS_VARIABLE, asText(name)),
    env(name) {
      if (variable(name) === undefined) inputs.unknown.add(`$${asText(name)}`);
      return variable(name) ?? '';
    },
    isFile: (path) => statAt(path)?.isFile() ?? false,
    isDir: (path) => statAt(path)?.isDirectory() ?? false,
    readFile(path) {
      const whole = resolve(folder, asText(path));
      if (!statOf(whole)) throw new TemplateError('fails', 'a file that is absent');
      return inputs.read(whole).text;
    },
    fromYaml,
    fromJson: fromYaml,
  };
}

/** JavaScript throws its own errors for endless data, and for a function that is given too few arguments. */
function asTemplateError(thrown: unknown): unknown {
  if (thrown instanceof RangeError) return tooLarge();
  return thrown instanceof TypeError ? new TemplateError('fails', 'wrong arguments') : thrown;
}
