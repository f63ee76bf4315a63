import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { LIMITS } from '../../base/limits.ts';
import { statOf } from '../../base/paths.ts';
import { errorSummaryOf } from '../../base/program.ts';
import { GO_WORDING, keepKnownWords, wordsIn } from '../../base/redaction/known-words.ts';
import { entriesInArchive } from './archive.ts';

/** The words of helm's own errors, besides those that Go's libraries share. */
const WORDING = `${GO_WORDING} additional additionalProperties admission allOf another anyOf apiVersion associated
  atomic build chart charts checking cluster compatible condition create currently deadline debug
  dependencies dependency deployed don enum exceed exceeded execution exists flag following forbidden gotpl
  greater helm hook hooks immutable imported include index install installable installation items kind
  Kubernetes kubeVersion least length less library longer max maximum maxItems maxLength meet metadata min
  minimum minItems minLength namespace need nested occurred oneOf operation out ownership patch pattern
  post pre progress properties property ready recursion reference regex release render renderer rendering
  requires resource rollback root run schema specifications template templates timed tpl uninstall
  unreachable upgrade validation version waiting webhook you apply conflict quota request server side`;
const VERSIONS = /(?<=\bKubernetes )v\d[\d.]*/g;
const KEY = /(?<=^[ \t-]*|[{,]\s*)["']?[\w./-]+["']?(?=:(?:\s|["{[]|$))/gm;

/** What helm was given. */
export interface HelmInput {
  /** The chart's folder, and its name as it is shown. */
  readonly folder: string;
  readonly name: string;
  readonly values: readonly string[];
  readonly set: readonly string[];
}

/**
 * Summarises helm's error in its own words and the chart's. helm quotes values, and templates can
 * put them into `fail` in any encoding, so looking for the values themselves would not do.
 */
export function redactHelmError(reason: string, { folder, name, values, set }: HelmInput): string {
  const isChartsOwn = reason.includes('execution error at');
  const texts = [
    WORDING,
    name,
    ...set.map((assignment) => /^[^=]*(?==)/.exec(assignment)?.[0] ?? ''),
    ...values.flatMap((path) => [path, keysIn(textOfFile(path))]),
    ...filesOfChart(folder).flatMap(([path, text]) => [path, ownTextOf(path, text, isChartsOwn)]),
  ];
  const known = wordsIn(texts.join(' '));
  const error = reason.slice(Math.max(0, reason.search(/^error: /im)));
  return errorSummaryOf(keepKnownWords(error, (word) => known.has(word.toLowerCase()), [VERSIONS]));
}

/** Returns the parts of a chart's file that are its code, and not data that it holds. */
function ownTextOf(path: string, text: string, withHelpers: boolean): string {
  if (/(^|\/)Chart\.yaml$/.test(path)) return text;
  if (path.endsWith('values.schema.json'))
    return text.replaceAll(/"(default|examples)"\s*:\s*("(\\.|[^"\\])*"|\[[^\]]*\])/g, '');
  if (!/(^|\/)templates\//.test(path)) return path.endsWith('values.yaml') ? keysIn(text) : '';
  // Charts gather the text for `fail` from named templates. Other text may be a Secret's data.
  if (withHelpers && /(^|\/)(_[^/]*|NOTES\.txt)$/.test(path)) return text;
  const actions = text.split('{{').map((part) => part.slice(0, Math.max(0, part.indexOf('}}'))));
  return `${actions.join(' ').replaceAll(/\bdefault\s+"[^"]*"/g, 'default')} ${keysIn(text)}`;
}

function keysIn(text: string): string {
  return text.match(KEY)?.join(' ') ?? '';
}

type ChartFile = readonly [path: string, text: string];

/** Links are not followed, so the words of linked files count as unknown. */
function filesOfChart(root: string, folder = root): ChartFile[] {
  if (!statOf(folder)?.isDirectory()) return filesOfArchive(folder);
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry): ChartFile[] => {
    const path = join(folder, entry.name);
    const name = relative(root, path);
    if (entry.isDirectory())
      return /^(charts|templates)(\/|$)/.test(name) ? filesOfChart(root, path) : [];
    if (!entry.isFile()) return [];
    return path.endsWith('.tgz') ? filesOfArchive(path) : [[name, textOfFile(path)]];
  });
}

function filesOfArchive(path: string): ChartFile[] {
  if (!isReadable(path)) return [];
  return entriesInArchive(path).map(({ name, content }) => [name, content.toString()]);
}

function isReadable(path: string): boolean {
  const stat = statOf(path);
  return stat !== undefined && stat.isFile() && stat.size <= LIMITS.fileBytes;
}

/** A file that cannot be read adds no words. helm's own error says what is wrong with it. */
function textOfFile(path: string): string {
  try {
    return isReadable(path) ? readFileSync(path, 'utf8') : '';
  } catch {
    return '';
  }
}
