import { getOrCreate } from '../../../base/collections.ts';
import { type Field, isMapping, type Key } from '../../../base/field.ts';
import { Unseen } from '../../../base/unseen.ts';
import { type Entry, flattened, goText, listOf, mappingOf, refusal, valueAt } from './fields.ts';
import { keysReadBy, type Piece, piecesOf } from './go-actions.ts';
import { HelmEvaluator } from './helm-evaluator.ts';
import { holdsUnknown, NotExpanded, UNKNOWN } from './unknown.ts';

/** One result of a generator, from which one Application is made. */
export interface Row {
  /** A mapping. Without `goTemplate` it is flat, with keys such as "path.basename". */
  readonly parameters: Field;
  /** Is set if the row is for a cluster whose Secret cannot be read here. */
  readonly standIn?: StandIn | undefined;
}

export interface StandIn {
  /** What tells it from other clusters: its name, or else the labels that select it. */
  readonly title: string;
}

/** Fills parameters into texts, in either of Argo CD's two dialects. */
export class Templating {
  readonly isGo: boolean;
  readonly #refusesMissingKeys: boolean;
  readonly #helm = new HelmEvaluator();
  readonly #parsed = new Map<string, Piece[] | undefined>();

  constructor(spec: Field) {
    this.isGo = spec.get('goTemplate').value === true;
    this.#refusesMissingKeys = spec.get('goTemplateOptions').texts().includes('missingkey=error');
  }

  /**
   * Fills in each text and each key below a field. A text that is one parameter takes that parameter's place.
   * @throws InputError
   * @throws NotExpanded
   */
  async fill(field: Field, row: Row): Promise<Field> {
    const { value } = field;
    if (!isTemplated(value)) return field;
    if (typeof value === 'string')
      return this.isGo ? this.#fillGo(value, field, row) : fillFast(value, field, row);
    if (!isMapping(value))
      return listOf(await Promise.all(field.items().map((item) => this.fill(item, row))), field);
    const entries = field.entries().map(async ([key, child]): Promise<Entry> => {
      const [name, filled] = await Promise.all([
        this.fill(valueAt(key, child), row),
        this.fill(child, row),
      ]);
      return [name.text() ?? key, filled];
    });
    return mappingOf(await Promise.all(entries), field);
  }

  async #fillGo(template: string, at: Field, row: Row): Promise<Field> {
    const pieces = getOrCreate(this.#parsed, template, () => piecesOf(template));
    if (!pieces) throw refusal('this template has an action that is not closed', at);
    const parts = pieces
      .filter((piece) => 'code' in piece || piece.text !== '')
      .map((piece) =>
        'code' in piece ? this.#read(piece.code, at, row) : valueAt(piece.text, at),
      );
    const isPlain = pieces.every((piece) => 'text' in piece || keysReadBy(piece.code));
    if (isPlain) {
      const missing = parts.find((part) => typeof part === 'string');
      if (missing) throw refusal(`a generator gives no parameter ${missing}`, at);
      const fields = parts.filter((part) => typeof part === 'object');
      if (fields.length === parts.length) {
        const text = fields.map(({ value }) => goText(value)).join('');
        return valueAt(text, fields.length === 1 ? (fields[0] ?? at) : at);
      }
    }
    if (row.standIn && mayReadUnknown(pieces, row)) return valueAt(UNKNOWN, at);
    const result = await this.#helm.evaluate(pieces, row.parameters.value);
    if (result instanceof Unseen) throw new NotExpanded(result, at);
    return valueAt(result, at);
  }

  /** Returns the scalar that an action prints, the name of a key that must not be missing, or `undefined` if it takes helm. */
  #read(code: string, at: Field, row: Row): Field | string | undefined {
    const keys = keysReadBy(code);
    if (!keys) return undefined;
    const field = row.parameters.get(...keys);
    if (field.isSet) return typeof field.value === 'object' ? undefined : field;
    if (isOfUnknownMetadata(keys, row)) return valueAt(UNKNOWN, at);
    // `index` never refuses a missing key, and gives the empty text for one of a cluster's labels.
    if (code.startsWith('index')) return keys[0] === 'metadata' ? valueAt('', at) : undefined;
    return this.#refusesMissingKeys && field.value === undefined ? code : valueAt('<no value>', at);
  }
}

export function isTemplated(value: unknown): boolean {
  if (typeof value === 'string') return value.includes('{{');
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(([key, child]) => key.includes('{{') || isTemplated(child));
}

/** Without `goTemplate`, a tag that names no parameter stays as it is. */
function fillFast(template: string, at: Field, row: Row): Field {
  let place = at;
  const text = template.replaceAll(/\{\{((?:[^{}]|\{(?!\{))*)\}\}/g, (tag, written: string) => {
    const parameter = row.parameters.get(written.trim());
    const value = parameter.text();
    if (value === undefined)
      return isOfUnknownMetadata(written.trim().split('.'), row) ? UNKNOWN : tag;
    if (tag === template) place = parameter;
    return value;
  });
  return valueAt(text, place);
}

function isOfUnknownMetadata([first]: readonly Key[], { standIn }: Row): boolean {
  return standIn !== undefined && first === 'metadata';
}

/**
 * A function or a condition can hide that a value was unknown, so code is judged by the names in it.
 * An action that only prints a parameter passes the marker on, which needs no such care.
 */
function mayReadUnknown(pieces: readonly Piece[], { parameters }: Row): boolean {
  const unknown = flattened(parameters)
    .filter(([, { value }]) => holdsUnknown(value))
    .map(([key]) => key.split('.'));
  const leaves = new Set(unknown.map((keys) => keys.at(-1)));
  const codes = pieces.flatMap((piece) => ('code' in piece ? [piece.code] : []));
  const movesDot = codes.some((code) => /^(else\s+)?(range|with)\b/.test(code));
  return codes.some((code) => {
    if (/\bmetadata\b/.test(code)) return true;
    if (keysReadBy(code)) return false;
    const chains = code.match(/(?<![\w.])\$?(\.\w*)+/g) ?? [];
    const readsHolder = chains.some((chain) =>
      /^\$?\.$/.test(chain)
        ? !movesDot
        : holdsUnknown(parameters.valueAt(...chain.split('.').slice(1))),
    );
    return readsHolder || (code.match(/(?<=")\w+(?=")/g) ?? []).some((word) => leaves.has(word));
  });
}
