import { type Instruction, stagesIn } from '../../container/dockerfile/instructions.ts';
import { parseImageReference } from '../../kube/objects/image-reference.ts';
import { isForDevelopment, isForProduction, isUnfinished } from './naming.ts';

/** A stage as it is written, before any argument is filled in. */
interface Outline {
  readonly name: string;
  /** The repository or the stage that it starts from. */
  readonly base: string;
  readonly setsCommand: boolean;
  /** The stages and images that it copies from. */
  readonly sources: readonly string[];
}

const CHORE = /(^|[._-])(migrat(e|or|ions?)|seed(er)?)($|[._-])|^(storybook|docs)$/;
const OTHER_ROLE = /worker|consumer|scheduler|cron|jobs?$/;
/** As in app-with-migrations. */
const ALSO = /[._-](with|and)[._-]/;
/** Names that say that a stage is the image, and not which program it runs. */
const THE_IMAGE =
  /^(|app|application|deploy|deployment|dist|distroless|image|main|serve|server|slim)$/;

export function outlineOf(all: readonly Instruction[]): Outline[] {
  return stagesIn(all).map(({ from, name = '', instructions }) => ({
    name,
    base: parseImageReference(from.rest.content.trim().split(/\s+/)[0] ?? '').repository,
    setsCommand: instructions.some(({ keyword }) => /^(CMD|ENTRYPOINT)$/.test(keyword)),
    sources: instructions.flatMap(({ flags }) => flags.get('from')?.toLowerCase() ?? []),
  }));
}

export interface Choice {
  /** Nothing for the last stage, which is the usual one. */
  readonly target: string | undefined;
  /** The two stages that are as likely as each other, if there are such. */
  readonly rivals?: readonly string[] | undefined;
}

/** The stage that a cluster runs, where no file says. */
export function likeliestTarget(stages: readonly Outline[], imageName: string): Choice {
  const last = stages.at(-1);
  const namesakes = stages.filter((stage) => isNamesake(stage, imageName));
  const usual = last && isAside(last) ? servingStageOf(stages, last) : last;
  const chosen =
    namesakes.find(({ name }) => !stages.some((later) => finishes(later, name))) ?? usual;
  const target = chosen === last ? undefined : chosen?.name || undefined;
  return { target, rivals: chosen && rivalsOf(chosen, namesakes) };
}

/** After `web`, a stage named `hardened` may finish it, and one named `admin` be another program. */
function rivalsOf(chosen: Outline, namesakes: readonly Outline[]): string[] | undefined {
  const [passedOver] = namesakes;
  if (!passedOver || namesakes.includes(chosen) || !chosen.setsCommand) return undefined;
  const isTheImage = THE_IMAGE.test(chosen.name) || isForProduction(chosen.name);
  return isTheImage ? undefined : [passedOver.name, chosen.name];
}

function isAside({ name }: Outline): boolean {
  return isForDevelopment(name) || (CHORE.test(name) && !ALSO.test(name));
}

function isNamesake({ name, setsCommand }: Outline, imageName: string): boolean {
  // shop-dev is named for where it is deployed.
  return (
    setsCommand && name !== '' && `-${imageName}`.endsWith(`-${name}`) && !isForDevelopment(name)
  );
}

/** As `FROM app AS deploy` and `COPY --from=app` do, and unlike `FROM app AS worker`. */
function finishes(later: Outline, name: string): boolean {
  const isOtherProgram = isAside(later) || OTHER_ROLE.test(later.name);
  return !isOtherProgram && (later.base === name || later.sources.includes(name));
}

function servingStageOf(stages: readonly Outline[], last: Outline): Outline | undefined {
  const others = stages.filter((stage) => !isAside(stage));
  const maySurvive = ({ name }: Outline) => !isUnfinished(name) || last.base === name;
  return (
    others.findLast(({ name }) => isForProduction(name)) ??
    others.findLast((stage) => stage.setsCommand && maySurvive(stage))
  );
}
