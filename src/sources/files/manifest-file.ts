import { dirname, resolve } from 'node:path';
import { upFrom } from '../../base/paths.ts';
import { type Problem, problemOf } from '../../base/problem.ts';
import { locationOf, type SourceFile } from '../../base/source-file.ts';
import { Unseen } from '../../base/unseen.ts';
import { templateOf, workloadKindOfType } from '../../kube/kinds/registry.ts';
import { type KubeObject, titleOf, typeOf } from '../../kube/objects/object.ts';
import { type Document, DocumentError } from '../../yaml/document.ts';
import { splitDocuments } from '../../yaml/split-documents.ts';
import { entriesOrNone } from '../best-effort.ts';
import type { LoadContext } from '../context.ts';
import { isForAnotherTool, isMeantAsObject, objectsIn, parseManifest } from '../objects.ts';
import { readTerraformFile } from '../terraform/read.ts';
import { embedsWorkload } from '../workload-text.ts';

export const TEMPLATES = new Unseen(
  'not-rendered',
  'Templates outside any chart; render them and pipe the result to `seatrial check -`',
);
const EMBEDDED = new Unseen(
  'not-rendered',
  'Workloads inside other files, such as playbooks and values',
);
const FRAGMENTS = new Unseen('left-out', 'Incomplete objects, taken for patches');

const NO_BYTE_ORDER_MARK =
  'This file holds null bytes, as UTF-16 does without a byte order mark, and kubectl would refuse it. Save it as UTF-8.';

const MENTIONS_KIND = /\b(kind|apiVersion)["']?\s*:/i;
const KUSTOMIZATION_DISTANCE = 3;
const TEMPLATE_SYNTAX = /\{\{|\{%|<%|%\{|^\s*\$\{?\w+\}?\s*$|^\s*#@/m;
const YTT_DIRECTIVE = /^\s*#@ ?(load|overlay|if|for|def)\b|: +#@ /m;
const QUOTED_VALUE_OR_COMMENT = /(?<=[:-] )(?:"[^"\n]*"|'[^'\n]*')(?= *$)|^ *#(?!@).*/gm;
const BLOCK_SCALAR_HEAD = /^( *(?:- (?=.*: ))?)\S(?:.* )?[|>][-+\d]*\s*$/;

/** The key of `spec` without which an object of that kind cannot be whole. */
const WHOLE_WITH = new Map([
  ['PodDisruptionBudget', 'selector'],
  ['HorizontalPodAutoscaler', 'scaleTargetRef'],
]);

export interface FileTraits {
  /** Whether the user named the file. Its errors are then problems even if it is no manifest. */
  readonly isNamed: boolean;
  /** Whether the file's name, or a kustomization beside it, suggests a patch. */
  readonly mayBePatch: boolean;
}

/** Returns the objects in a file, which may turn out to be a template, a patch or no manifest. */
export function readManifestFile(
  file: SourceFile,
  traits: FileTraits,
  context: LoadContext,
): KubeObject[] {
  const pools = traits.isNamed ? readTerraformFile(file, context) : undefined;
  if (pools) return pools;
  if (!MENTIONS_KIND.test(file.text) && MENTIONS_KIND.test(file.text.replaceAll('\0', ''))) {
    context.problems.push({ message: NO_BYTE_ORDER_MARK, location: { file: file.name } });
    return [];
  }
  if (!traits.isNamed && !MENTIONS_KIND.test(file.text)) return [];
  const skip = (why: Unseen) => context.unseen.push(why.about(file.name, { file: file.name }));
  // ytt's directives are comments, so its templates parse, to the wrong values.
  if (file.text.includes('#@') && YTT_DIRECTIVE.test(file.text)) {
    if (splitDocuments(file).some(looksLikeManifest) || embedsWorkload(file.text)) skip(TEMPLATES);
    return [];
  }

  const objects: KubeObject[] = [];
  const unreadable: Problem[] = [];
  const refused: Problem[] = [];
  let isManifest = false;
  let isTemplate = false;
  for (const document of splitDocuments(file)) {
    try {
      const root = parseManifest(document);
      isManifest ||= isMeantAsObject(root);
      const found = objectsIn(root, context.options.namespace, (error) =>
        refused.push(problemOf(error)),
      );
      for (const object of found) objects.push(object);
    } catch (error) {
      if (!(error instanceof DocumentError)) throw error;
      isManifest ||= looksLikeManifest(document);
      if (!error.isPastLimit && hasTemplateSyntax(document)) isTemplate = true;
      else unreadable.push(problemOf(error));
    }
  }

  if (isManifest || traits.isNamed) context.problems.push(...unreadable);
  // A values or compose file parses well and is simply not ours, even when it is named.
  if (isManifest) context.problems.push(...refused);
  if (isManifest && isTemplate) skip(TEMPLATES);
  if (!isManifest && objects.length === 0 && embedsWorkload(file.text)) skip(EMBEDDED);
  const fragments = new Set(objects.filter((object) => isFragment(object, traits)));
  if (fragments.size === 0) return objects;
  const mayHoldPatches = traits.mayBePatch || hasKustomizationNear(file, context);
  const broken = mayHoldPatches ? [] : [...fragments].flatMap(misplacedContainersOf);
  context.problems.push(...broken);
  if (broken.length < fragments.size) skip(FRAGMENTS);
  return objects.filter((object) => !fragments.has(object));
}

/** The kustomization may lie outside the paths that were given, or be a template itself. */
function hasKustomizationNear({ name }: SourceFile, { options }: LoadContext): boolean {
  return [...upFrom(dirname(resolve(options.cwd, name)))]
    .slice(0, KUSTOMIZATION_DISTANCE)
    .some((folder) => entriesOrNone(folder).some((each) => /^kustomization\b/i.test(each.name)));
}

/**
 * A patch for `kubectl patch` leaves containers out, but has no reason to give a selector, which cannot
 * change, or an image outside them. Such a workload is meant to be whole, and a key of it is misspelt.
 */
function misplacedContainersOf(object: KubeObject): Problem[] {
  const containers = templateOf(object)?.get('spec', 'containers');
  if (!containers || containers.isSet || object.field.get('$patch').isSet) return [];
  const isMeantWhole =
    object.field.get('spec', 'selector').isSet ||
    [...object.field.descendants()].some(
      ({ key, path }) => key === 'image' && !path.includes('initContainers'),
    );
  if (!isMeantWhole) return [];
  const path = containers.path.slice(object.field.path.length).join('.');
  return [
    {
      message: `The API server would refuse ${titleOf(object)}: it has no ${path}. Is a key misspelt or misindented?`,
      location: locationOf(containers.locate()),
    },
  ];
}

/** Braces in a block scalar, a quoted value or a comment cannot be what broke the YAML. */
function hasTemplateSyntax({ text }: Document): boolean {
  let scalarAbove = Infinity;
  const structure = text.split(/\r\n?|\n/).filter((line) => {
    const indent = line.search(/\S/);
    if (indent === -1 || indent > scalarAbove) return false;
    scalarAbove = BLOCK_SCALAR_HEAD.exec(line)?.[1]?.length ?? Infinity;
    return true;
  });
  return TEMPLATE_SYNTAX.test(structure.join('\n').replaceAll(QUOTED_VALUE_OR_COMMENT, ''));
}

/** Tests unparsed text. One of apiVersion and kind may be misindented; a values file indents both. */
function looksLikeManifest({ text }: Document): boolean {
  const isJson = /^\s*\{\s*"/.test(text);
  const margin = /^( *)["'\w]/m.exec(text)?.[1] ?? '';
  const [apiVersion, kind] = ['apiVersion', 'kind'].map((key) => {
    const lead = isJson ? '()"' : `^${margin}([ \\t]{0,2})["']?`;
    const entries = text.matchAll(new RegExp(`${lead}${key}["']?\\s*:\\s*["']?([\\w./-]*)`, 'gm'));
    const found = [...entries].map(([, indent, value = '']) => ({ isInLine: !indent, value }));
    return found.find(({ isInLine }) => isInLine) ?? found[0];
  });
  if (!apiVersion || !kind || isForAnotherTool(apiVersion.value, kind.value)) return false;
  return apiVersion.isInLine || kind.isInLine;
}

/** Whether an object looks like a patch. Checking one as a whole object would give false errors. */
function isFragment(object: KubeObject, { mayBePatch }: FileTraits): boolean {
  const { field, kind } = object;
  if (field.get('$patch').isSet) return true;
  const spec = field.get('spec');
  const template = templateOf(object);
  if (!template) {
    if (!mayBePatch) return false;
    // A patch for an operator's resource would otherwise be judged at the default size.
    const operated = workloadKindOfType(typeOf(object))?.operated;
    if (operated) return !spec.get(...operated.wholeWith).isSet;
    const needs = WHOLE_WITH.get(kind);
    return needs !== undefined && !spec.get(needs).isSet;
  }

  const containers = template.get('spec', 'containers');
  // A field of the wrong type makes an invalid manifest, not a patch.
  if (
    [spec, template, template.get('spec'), containers].some(
      ({ value, isSet }) => isSet && typeof value !== 'object',
    )
  )
    return false;
  if (!containers.isSet) return true;
  const lacksImage = containers.items().some((container) => !container.get('image').isSet);
  const needsNoSelector = kind === 'Pod' || kind === 'Job' || kind === 'CronJob';
  if (needsNoSelector || spec.get('selector').isSet) return lacksImage && mayBePatch;
  return (
    lacksImage ||
    !template.get('metadata', 'labels').isSet ||
    (mayBePatch && object.apiVersion === 'apps/v1')
  );
}
