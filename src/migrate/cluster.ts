import { type Field, fieldOf } from '../base/field.ts';
import { outputOf, runProgram } from '../base/program.ts';
import type { ClusterAddress } from '../sources/cluster/address.ts';
import { addressFlags } from '../sources/cluster/kubectl.ts';
import { formatRef, type Ref } from './step.ts';

/** A chart's hooks may run migrations of their own. */
const LONGEST_HELM_SECONDS = 900;
const GET_FLAGS = ['--ignore-not-found', '--show-managed-fields', '--output=json'];

interface Address extends ClusterAddress {
  readonly namespace?: string | undefined;
  readonly cwd: string;
}

/** One namespace of one cluster, through the user's kubectl and helm. */
export class Cluster {
  private constructor(readonly address: Address & { readonly namespace: string }) {}

  /** Pins the context, so that it cannot change between the confirmation and the commands. */
  static async connect(given: Address): Promise<Cluster> {
    const args = [...addressFlags(given), 'config', 'view', '--minify', '--output=json'];
    const settings = fieldOf(
      JSON.parse(outputOf('kubectl', await runProgram('kubectl', args, given))),
    );
    const context = settings.get('contexts', 0);
    return new Cluster({
      ...given,
      context: context.get('name').text(),
      namespace: given.namespace ?? context.get('context', 'namespace').text() ?? 'default',
    });
  }

  /** Returns the flags that point a command at this cluster and namespace. */
  flagsFor(program: 'kubectl' | 'helm'): string[] {
    return addressFlags(this.address, program);
  }

  /** @throws CommandError */
  kubectl(args: readonly string[], input?: string | object): Promise<string> {
    return this.#run('kubectl', args, {
      input: typeof input === 'object' ? JSON.stringify(input) : input,
    });
  }

  /** @throws CommandError */
  helm(args: readonly string[], env?: Readonly<Record<string, string>>): Promise<string> {
    return this.#run('helm', args, { env, seconds: LONGEST_HELM_SECONDS });
  }

  async get(ref: Ref): Promise<Field | undefined> {
    const json = await this.kubectl(['get', formatRef(ref), ...GET_FLAGS]);
    return json.trim() === '' ? undefined : fieldOf(JSON.parse(json));
  }

  async list(resource: string, selector = ''): Promise<Field[]> {
    const json = await this.kubectl(['get', resource, `--selector=${selector}`, '--output=json']);
    return fieldOf(JSON.parse(json)).get('items').items();
  }

  /** Returns the live version of each of the given objects that exists. */
  async getAll(manifests: string | object): Promise<Field[]> {
    const json = await this.kubectl(['get', '--filename=-', ...GET_FLAGS], manifests);
    const found = fieldOf(json.trim() === '' ? { items: [] } : JSON.parse(json));
    return found.get('items').isSet ? found.get('items').items() : [found];
  }

  async #run(
    program: 'kubectl' | 'helm',
    args: readonly string[],
    settings: Omit<Parameters<typeof runProgram>[2], 'cwd'>,
  ): Promise<string> {
    const all = [...this.flagsFor(program), ...args];
    return outputOf(
      program,
      await runProgram(program, all, { ...settings, cwd: this.address.cwd }),
    );
  }
}
