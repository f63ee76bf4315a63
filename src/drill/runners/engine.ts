import { getOrCreate } from '../../base/collections.ts';
import { childOf, isMapping } from '../../base/field.ts';
import { InputError } from '../../base/problem.ts';
import { errorSummaryOf, runProgram } from '../../base/program.ts';

export const ENGINES = ['docker', 'podman'] as const;
export type EngineName = (typeof ENGINES)[number];

interface ImageConfig {
  readonly stopSignal: string;
  readonly ports: readonly number[];
}

/** Drives Docker or Podman through its CLI. */
export class Engine {
  readonly #configs = new Map<string, Promise<ImageConfig>>();

  private constructor(
    readonly name: EngineName,
    readonly cwd: string,
  ) {}

  /** @throws InputError */
  static async find(wanted: EngineName | undefined, cwd: string): Promise<Engine> {
    const faults: string[] = [];
    for (const name of wanted ? [wanted] : ENGINES) {
      const outcome = await runProgram(name, ['ps', '--quiet'], { cwd });
      if (outcome.type === 'done') return new Engine(name, cwd);
      faults.push(
        outcome.type === 'missing'
          ? `${name} is not on PATH`
          : `${name} says: ${errorSummaryOf(outcome.reason)}`,
      );
    }
    throw new InputError(
      `--image needs Docker or Podman: ${faults.join('; ')}. A command after -- needs neither.`,
    );
  }

  /** Podman leaves /tmp and /run writable unless it is told not to, and Kubernetes does not. */
  get readOnlyFlags(): string[] {
    return ['--read-only', ...(this.name === 'podman' ? ['--read-only-tmpfs=false'] : [])];
  }

  removalArgs(container: string): string[] {
    const podmanFlags = this.name === 'podman' ? ['--time=0', '--depend'] : [];
    return ['rm', '--force', '--volumes', ...podmanFlags, container];
  }

  /** Returns the command's output, or `undefined` if it fails. */
  async tryRun(...args: string[]): Promise<string | undefined> {
    const outcome = await runProgram(this.name, args, { cwd: this.cwd });
    return outcome.type === 'done' ? outcome.output : undefined;
  }

  /**
   * Pulls the image if it is missing, so that the pull does not count towards a pod's start.
   * @throws InputError
   */
  inspect(image: string): Promise<ImageConfig> {
    return getOrCreate(this.#configs, image, () => this.#readConfig(image));
  }

  async #readConfig(image: string): Promise<ImageConfig> {
    const inspect = () =>
      image.startsWith('-')
        ? undefined
        : this.tryRun('image', 'inspect', '--format={{json .Config}}', image);
    const text = (await inspect()) ?? (await this.tryRun('pull', '--', image).then(inspect));
    if (text === undefined)
      throw new InputError(`${this.name} has no image ${image}, and cannot pull it.`);
    const config: unknown = JSON.parse(text);
    const [signal, exposed] = [childOf(config, 'StopSignal'), childOf(config, 'ExposedPorts')];
    return {
      stopSignal: typeof signal === 'string' && signal ? signal : 'SIGTERM',
      ports: Object.keys(isMapping(exposed) ? exposed : {}).map((port) =>
        Number.parseInt(port, 10),
      ),
    };
  }
}
