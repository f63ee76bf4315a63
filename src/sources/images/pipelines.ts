// Finds the builds in Makefiles, scripts and the files of CI systems.
import { dirname, resolve, sep } from 'node:path';
import type { Field } from '../../base/field.ts';
import { isInside, upFrom } from '../../base/paths.ts';
import type { SourceFile } from '../../base/source-file.ts';
import {
  isKnown,
  sliceText,
  type Text,
  textOfFile,
  textOfWord,
  UNKNOWN,
} from '../../container/text.ts';
import { parseSingleDocument } from '../../yaml/split-documents.ts';
import {
  argumentsAmong,
  buildsInScript,
  expand,
  type Pipeline,
  type Variables,
  withAssignments,
} from './build-commands.ts';
import type { DeclaredBuild } from './build.ts';
import { inEachRound, roundsOfLoops, roundsOfMatrix, roundsOfRule } from './repeated-builds.ts';

type Reader = (pipeline: Pipeline, file: SourceFile, root: string) => DeclaredBuild[];

const READERS: readonly (readonly [RegExp, Reader])[] = [
  [/\/((GNU)?[Mm]akefile|[^/]+\.mk)$/, makefileBuilds],
  [/\.(ba)?sh$/, scriptBuilds],
  [/\/\.github\/workflows\/[^/]+\.ya?ml$/, workflowBuilds],
  [
    /\/(\.gitlab-ci|\.circleci\/config|\.travis|azure-pipelines|bitbucket-pipelines)\.ya?ml$/,
    otherPipelineBuilds,
  ],
];
const MAY_BUILD = /docker|podman|nerdctl|buildah|jib|build-image|bootBuildImage|\b(ko|pack)\b/i;
const BUILD_VERB = /\bbu|jib|Build|publish/;
/** A larger script is generated, or carries an archive. */
const LARGEST_SCRIPT = 2 ** 18;
const DEEPEST_FIELD = 12;

const readerOf = (path: string) =>
  READERS.find(([pattern]) => pattern.test(path.replaceAll(sep, '/')))?.[1];

export function isPipeline(path: string): boolean {
  return readerOf(path) !== undefined;
}

/** @throws InputError */
export function pipelineBuilds(
  pipeline: Pipeline,
  file: SourceFile,
  root: string,
): DeclaredBuild[] {
  const { path } = pipeline;
  if (file.text.length > LARGEST_SCRIPT || !MAY_BUILD.test(file.text)) return [];
  return readerOf(path)?.(pipeline, file, root) ?? [];
}

function foldersAbove(path: string, root: string): string[] {
  return [...upFrom(dirname(path))].filter((folder) => isInside(root, folder));
}

/** Each line of a recipe has a shell of its own, which starts where make was called. */
function makefileBuilds(pipeline: Pipeline, file: SourceFile, root: string): DeclaredBuild[] {
  const { path } = pipeline;
  const starts = path.endsWith('.mk') ? foldersAbove(path, root) : [dirname(path)];
  const variables = withAssignments(file.text, new Map([['CURDIR', '.']]));
  const text = textOfFile(file);
  if (/^\.ONESHELL:/m.test(file.text)) return [];
  const fixed = new Map(variables);
  for (const [, name = ''] of file.text.matchAll(/^(?:export +)?(\w+) *\?=/gm)) fixed.delete(name);
  let targets = '';
  const lines = file.text.matchAll(/^\t(?:.*\\\r?\n)*.*|^([^\s#:=][^\n:=]*):(?!=)/gm);
  return [...lines].flatMap(({ 0: line, 1: ofRule, index }) => {
    targets = ofRule ?? targets;
    if (ofRule !== undefined) return [];
    const recipe = sliceText(text, index, index + line.length);
    const isRepeated = /\$[@*]/.test(line) && BUILD_VERB.test(line) && !/\bfor /.test(line);
    const rounds = isRepeated ? roundsOfRule(targets, variables) : [];
    const builds = inEachRound(rounds, variables, (each) =>
      buildsInLoops([recipe], starts, each, pipeline),
    );
    // A release pipeline often asks for more platforms than the default, which is for a laptop.
    const platform = /--platform[= ]+(\S+)/.exec(line)?.[1] ?? '';
    return isKnown(expand(platform, fixed))
      ? builds
      : builds.map((build) => ({ ...build, platforms: undefined }));
  });
}

/** A script may be called from its own folder or from any above it. */
function scriptBuilds(pipeline: Pipeline, file: SourceFile, root: string): DeclaredBuild[] {
  const { path } = pipeline;
  const ownFolder = /\$\(dirname "?\$(0|\{0\}|\{BASH_SOURCE(\[0\])?\})"?\)/g;
  // The variable is as long as what it replaces, so that positions stay right.
  const names = new Map<string, string>();
  const content = file.text.replaceAll(ownFolder, ({ length }) => {
    const name = '_'.repeat(length - 3);
    names.set(name, dirname(path));
    return `\${${name}}`;
  });
  const variables = withAssignments(content, names);
  const script = { ...textOfFile(file), content };
  return buildsInLoops([script], foldersAbove(path, root), variables, pipeline);
}

function workflowBuilds(pipeline: Pipeline, file: SourceFile): DeclaredBuild[] {
  const { path } = pipeline;
  const top = resolve(path, '../../..');
  const workflow = parseSingleDocument(file);
  return workflow
    .get('jobs')
    .entries()
    .flatMap(([, job]) => {
      const steps = job.get('steps').items();
      const rounds = roundsOfMatrix(job.get('strategy', 'matrix'), 'matrix.');
      const buildsOf = (step: Field, variables: Variables) => {
        if (uses(step, 'docker/build-push-action'))
          return actionBuilds(step.get('with'), steps, top, variables, path);
        const folder = [step, job.get('defaults', 'run'), workflow.get('defaults', 'run')]
          .map((each) => each.get('working-directory').text())
          .find(Boolean);
        const start = resolve(top, expand(folder ?? '.', variables));
        return buildsInFields([step.get('run')], start, variables, pipeline);
      };
      return steps.flatMap((step) => {
        const variables = variablesIn([workflow, job, step].map((each) => each.get('env')));
        return inEachRound(rounds, variables, (each) => buildsOf(step, each));
      });
    });
}

function uses(step: Field, action: string): boolean {
  return step.get('uses').text()?.startsWith(`${action}@`) ?? false;
}

/** The action's `file` is relative to the top of the repository, and not to its `context`. */
function actionBuilds(
  inputs: Field,
  steps: readonly Field[],
  top: string,
  variables: Variables,
  declaredIn: string,
): DeclaredBuild[] {
  const input = (field: Field) => expand(field.text() ?? '', variables).trim();
  const listIn = (field: Field, separator: RegExp) =>
    (field.text() ?? '')
      .split(separator)
      .map((each) => expand(each.trim(), variables))
      .filter(Boolean);
  const folder = input(inputs.get('context'));
  // A context in a git repository moves the place of `file` too.
  if (/\{\{|:/.test(folder)) return [];
  const context = resolve(top, folder);
  const from = /steps\.([\w-]+)\.outputs\.tags/.exec(inputs.get('tags').text() ?? '')?.[1];
  const metadata = steps.find(
    (step) => from && step.get('id').text() === from && uses(step, 'docker/metadata-action'),
  );
  const [args, platforms] = [inputs.get('build-args'), inputs.get('platforms')];
  return listIn(metadata?.get('with', 'images') ?? inputs.get('tags'), /[\n,]/).map((image) => ({
    image,
    declaredIn,
    context: isKnown(context) ? context : undefined,
    dockerfile: resolve(top, input(inputs.get('file')) || resolve(context, 'Dockerfile')),
    target: input(inputs.get('target')),
    arguments: argumentsAmong(listIn(args, /\n/).map((value) => ({ value, at: args }))),
    platforms: platforms.isSet ? { value: input(platforms), at: platforms } : undefined,
  }));
}

/** Takes each text or list of texts for a script that starts at the top of the repository. */
function otherPipelineBuilds(pipeline: Pipeline, file: SourceFile, root: string): DeclaredBuild[] {
  const seen = new Set<unknown>();
  function visit(field: Field, outer: Variables, depth: number): DeclaredBuild[] {
    if (field.text() !== undefined) return buildsInFields([field], root, outer, pipeline);
    // An anchor may be used many times over.
    if (depth > DEEPEST_FIELD || seen.has(field.value)) return [];
    seen.add(field.value);
    const entries = field.entries();
    if (entries.some(([key]) => /^working_?directory$/i.test(key))) return [];
    const own = field.get('variables');
    const variables = own.isSet ? new Map([...outer, ...variablesIn([own])]) : outer;
    const nested = field.items().filter((item) => item.text() === undefined);
    const isRunFirst = ([key]: readonly [string, Field]) => key === 'before_script';
    const first = entries.find(isRunFirst)?.[1].items() ?? [];
    return [
      ...buildsInFields(field.items(), root, variables, pipeline),
      ...nested.flatMap((item) => visit(item, variables, depth + 1)),
      ...entries.flatMap(([key, each]) =>
        key === 'script' && each.items().length > 0
          ? buildsInFields([...first, ...each.items()], root, variables, pipeline)
          : visit(each, variables, depth + 1),
      ),
    ];
  }
  return visit(parseSingleDocument(file), new Map(), 0);
}

function buildsInFields(
  fields: readonly Field[],
  start: string,
  outer: Variables,
  pipeline: Pipeline,
): DeclaredBuild[] {
  const parts = fields.map((at): Text => textOfWord({ value: at.text() ?? '', at }));
  const script = parts.map(({ content }) => content).join('\n');
  if (!BUILD_VERB.test(script)) return [];
  return buildsInLoops(parts, [start], withAssignments(script, outer), pipeline);
}

function buildsInLoops(
  parts: readonly Text[],
  starts: readonly string[],
  variables: Variables,
  pipeline: Pipeline,
): DeclaredBuild[] {
  const script = parts.map(({ content }) => content).join('\n');
  const rounds = BUILD_VERB.test(script) ? roundsOfLoops(script, variables) : [];
  // Each round reads the whole script again.
  const affordable = rounds.slice(0, (4 * LARGEST_SCRIPT) / script.length);
  return inEachRound(affordable, variables, (each) =>
    buildsInScript(parts, starts, each, pipeline),
  );
}

function variablesIn(mappings: readonly Field[]): Variables {
  return new Map(
    mappings.flatMap((each) => each.entries()).map(([name, at]) => [name, at.text() ?? UNKNOWN]),
  );
}
