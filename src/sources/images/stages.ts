import { type Instruction, stagesIn } from '../../container/dockerfile/instructions.ts';
import { parseImageReference } from '../../kube/objects/image-reference.ts';
import { isBuilderStage, isForDevelopment, isForProduction } from './naming.ts';

/** A stage as it is written, before any argument is filled in. */
interface Outline {
  readonly name: string;
  /** The repository or the stage that it starts from. */
  readonly base: string;
  readonly setsCommand: boolean;
  /** The stages and images that it copies from. */
  readonly sources: readonly string[];
}

const AUXILIARY_STAGE = /(^|[._-])(migrat(e|or|ions?)|seed(er)?)($|[._-])|^(storybook|docs)$/;
const OTHER_ROLE = /worker|consumer|scheduler|cron|jobs?$/;
/** Marks a stage that does a task as well as serving, such as app-with-migrations. */
const COMBINED_STAGE = /[._-](with|and)[._-]/;
/** Names that say that a stage is the image, and not which program it runs. */
const FINAL_STAGE =
  /^(|app|application|deploy|deployment|dist|distroless|image|main|serve|server|slim)$/;

export function outlineOf(all: readonly Instruction[]): Outline[] {
  return stagesIn(all).map(({ from, name = '', instructions }) => ({
    name,
    base: parseImageReference(from.rest.content.trim().split(/\s+/)[0] ?? '').repository,
    setsCommand: instructions.some(({ keyword }) => /^(CMD|ENTRYPOINT)$/.test(keyword)),
    sources: instructions.flatMap(({ flags }) => flags.get('from')?.toLowerCase() ?? []),
  }));
}

export interface TargetChoice {
  /** The stage to build, or `undefined` for the last one, which is Docker's default. */
  readonly target: string | undefined;
  /** The names of two stages that are equally likely, if the choice is ambiguous. */
  readonly ambiguousStages?: readonly string[] | undefined;
}

/** Guesses the stage that a cluster runs, for a build whose target no file declares. */
export function likeliestTarget(stages: readonly Outline[], imageName: string): TargetChoice {
  const last = stages.at(-1);
  const namedForImage = stages.filter((stage) => isNamedForImage(stage, imageName));
  const usual = last && isAuxiliary(last) ? servingStageOf(stages, last) : last;
  const chosen =
    namedForImage.find(({ name }) => !stages.some((later) => finishes(later, name))) ?? usual;
  const target = chosen === last ? undefined : chosen?.name || undefined;
  return { target, ambiguousStages: chosen && ambiguousStagesOf(chosen, namedForImage) };
}

/** A stage after `web` is ambiguous: `hardened` may finish it, while `admin` is another program. */
function ambiguousStagesOf(
  chosen: Outline,
  namedForImage: readonly Outline[],
): string[] | undefined {
  const [passedOver] = namedForImage;
  if (!passedOver || namedForImage.includes(chosen) || !chosen.setsCommand) return undefined;
  const isFinal = FINAL_STAGE.test(chosen.name) || isForProduction(chosen.name);
  return isFinal ? undefined : [passedOver.name, chosen.name];
}

function isAuxiliary({ name }: Outline): boolean {
  return isForDevelopment(name) || (AUXILIARY_STAGE.test(name) && !COMBINED_STAGE.test(name));
}

function isNamedForImage({ name, setsCommand }: Outline, imageName: string): boolean {
  // The "dev" in an image such as shop-dev names an environment, and not a stage.
  return (
    setsCommand && name !== '' && `-${imageName}`.endsWith(`-${name}`) && !isForDevelopment(name)
  );
}

/**
 * Whether a stage completes another, as `FROM app AS deploy` or `COPY --from=app` does. `FROM app AS
 * worker` does not.
 */
function finishes(later: Outline, name: string): boolean {
  const isOtherProgram = isAuxiliary(later) || OTHER_ROLE.test(later.name);
  return !isOtherProgram && (later.base === name || later.sources.includes(name));
}

function servingStageOf(stages: readonly Outline[], last: Outline): Outline | undefined {
  const others = stages.filter((stage) => !isAuxiliary(stage));
  const mayBeDeployed = ({ name }: Outline) => !isBuilderStage(name) || last.base === name;
  return (
    others.findLast(({ name }) => isForProduction(name)) ??
    others.findLast((stage) => stage.setsCommand && mayBeDeployed(stage))
  );
}
