import { getOrCreate } from '../../source/collections.ts';
import { InputError } from '../../source/problem.ts';
import type { Locatable, SourceFile } from '../../source/source-file.ts';
import { didYouMean } from '../../source/words.ts';
import { imageNamed } from '../bases.ts';
import { Environment } from '../environment.ts';
import { Files, type Trace } from '../files.ts';
import { architectureIn, type Image } from '../image.ts';
import { textOfFile, UNKNOWN, type Word } from '../text.ts';
import { type Instruction, parseDockerfile } from './instructions.ts';
import { afterInstruction, type Stage, type StageContext, withArguments } from './stage.ts';
import { Words } from './words.ts';

/** What `docker build` would be given. */
export interface BuildInput {
  readonly dockerfile: SourceFile;
  readonly context: Trace;
  readonly target: string | undefined;
  readonly arguments: ReadonlyMap<string, Word>;
  /** What `--platform` is given, if anything. */
  readonly platforms: Word | undefined;
}

interface StageSource {
  readonly from: Instruction;
  readonly name: string | undefined;
  readonly instructions: Instruction[];
}

/** The builder sets these, so a default that the file gives them proves nothing. */
const PLATFORM_ARGUMENT = /^(BUILD|TARGET)(PLATFORM|OS|ARCH|VARIANT)$/;

/**
 * Works out the image that a Dockerfile builds, without running any of it.
 * @throws InputError
 */
export function evaluateDockerfile(input: BuildInput): Image {
  const { escape, instructions } = parseDockerfile(textOfFile(input.dockerfile));
  const sources = stagesIn(instructions);
  const given = (name: string, at: Locatable | undefined) =>
    at && PLATFORM_ARGUMENT.test(name) ? { value: UNKNOWN, at } : input.arguments.get(name);

  let globals: ReadonlyMap<string, Word> = new Map();
  const globalWords = () => new Words(new Environment(globals), escape);
  for (const { keyword, rest, at } of instructions) {
    if (keyword !== 'ARG') break;
    globals = withArguments(globals, globalWords().split(rest), {
      argument: (name, byDefault) => given(name, at) ?? byDefault,
    });
  }

  const built = new Map<StageSource, Stage>();
  const build = (source: StageSource): Stage =>
    getOrCreate(built, source, () => {
      const earlier = (name: string) =>
        sources
          .slice(0, sources.indexOf(source))
          .find((each, index) => each.name === name.toLowerCase() || String(index) === name);
      const context: StageContext = {
        escape,
        argument: (name, byDefault) =>
          given(name, source.from.at) ?? byDefault ?? globals.get(name),
        source(from) {
          if (from === undefined) return input.context;
          const other = earlier(from);
          return { files: other ? build(other).files : new Files(), path: '/' };
        },
      };
      const { rest, flags, at } = source.from;
      const reference = globalWords().split(rest)[0]?.value ?? '';
      const parent = earlier(reference);
      const base = parent
        ? build(parent)
        : { ...imageNamed({ value: reference, at }), arguments: new Map(), shell: undefined };
      const platform = { value: globalWords().expand(flags.get('platform') ?? ''), at };
      const architecture = architectureIn(platform) ?? base.architecture;
      return source.instructions.reduce<Stage>(
        (stage, instruction) => afterInstruction(stage, instruction, context),
        { ...base, architecture, hasOwnCommand: false },
      );
    });

  const image = build(targetAmong(sources, input));
  const { platforms } = input;
  return { ...image, architecture: image.architecture ?? (platforms && architectureIn(platforms)) };
}

function stagesIn(instructions: readonly Instruction[]): StageSource[] {
  const stages: StageSource[] = [];
  for (const instruction of instructions) {
    if (instruction.keyword === 'FROM') {
      const name = /\sAS\s+(\S+)/i.exec(instruction.rest.content)?.[1]?.toLowerCase();
      stages.push({ from: instruction, name, instructions: [] });
    } else stages.at(-1)?.instructions.push(instruction);
  }
  return stages;
}

function targetAmong(stages: readonly StageSource[], { target, dockerfile }: BuildInput) {
  const found = target ? stages.find(({ name }) => name === target.toLowerCase()) : stages.at(-1);
  if (found) return found;
  const names = stages.flatMap(({ name }) => name ?? []);
  const fault = target ? `no stage ${target}.${didYouMean(target, names)}` : 'no FROM.';
  throw new InputError(`This Dockerfile does not build: it has ${fault}`, {
    file: dockerfile.name,
  });
}
