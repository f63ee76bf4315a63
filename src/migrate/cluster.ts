import { type Field, fieldOf } from '../base/field.ts';
import { outputOf, runProgram } from '../base/program.ts';
import type { ClusterAddress } from '../sources/cluster/address.ts';
import { addressFlags } from '../sources/cluster/kubectl.ts';
import { runKubectl } from '../sources/cluster/run-kubectl.ts';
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
    const settings = fieldOf(JSON.parse(outputOf('kubectl', await runKubectl(args, given))));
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
  async kubectl(args: readonly string[], given?: string | object): Promise<string> {
    const input = typeof given === 'object' ? JSON.stringify(given) : given;
    const all = [...this.flagsFor('kubectl'), ...args];
    return outputOf('kubectl', await runKubectl(all, { cwd: this.address.cwd, input }));
  }

  /** @throws CommandError */
  async helm(args: readonly string[], env?: Readonly<Record<string, string>>): Promise<string> {
    const settings = { cwd: this.address.cwd, env, seconds: LONGEST_HELM_SECONDS };
    return outputOf(
      'helm',
      await runProgram('helm', [...this.flagsFor('helm'), ...args], settings),
    );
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
}
