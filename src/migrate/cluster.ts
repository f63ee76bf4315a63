import { type Field, fieldOf } from '../base/field.ts';
import { outputOf, runProgram } from '../base/program.ts';
import type { ClusterAddress } from '../sources/cluster/address.ts';
import { addressFlags } from '../sources/cluster/kubectl.ts';
import { type Ref, spellRef } from './step.ts';

/** A chart's hooks may run migrations of their own. */
const LONGEST_HELM_SECONDS = 900;

interface Site extends ClusterAddress {
  readonly namespace?: string | undefined;
  readonly cwd: string;
}

/** One namespace of one cluster, through the user's kubectl and helm. */
export class Cluster {
  private constructor(readonly site: Site & { readonly namespace: string }) {}

  /** The context is named on each call, so that it cannot change between the question and the deed. */
  static async connect(given: Site): Promise<Cluster> {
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

  /** What every command is given. */
  flagsFor(program: 'kubectl' | 'helm'): string[] {
    return addressFlags(this.site, program);
  }

  /** @throws CommandError */
  async kubectl(args: readonly string[], input?: string | object): Promise<string> {
    const settings = {
      cwd: this.site.cwd,
      input: typeof input === 'object' ? JSON.stringify(input) : input,
    };
    return outputOf(
      'kubectl',
      await runProgram('kubectl', [...this.flagsFor('kubectl'), ...args], settings),
    );
  }

  /** @throws CommandError */
  async helm(args: readonly string[], env?: Readonly<Record<string, string>>): Promise<string> {
    const settings = { cwd: this.site.cwd, env, seconds: LONGEST_HELM_SECONDS };
    return outputOf(
      'helm',
      await runProgram('helm', [...this.flagsFor('helm'), ...args], settings),
    );
  }

  async get(ref: Ref): Promise<Field | undefined> {
    const json = await this.kubectl([
      'get',
      spellRef(ref),
      '--ignore-not-found',
      '--show-managed-fields',
      '--output=json',
    ]);
    return json.trim() === '' ? undefined : fieldOf(JSON.parse(json));
  }

  async list(resource: string, selector = ''): Promise<Field[]> {
    const json = await this.kubectl(['get', resource, `--selector=${selector}`, '--output=json']);
    return fieldOf(JSON.parse(json)).get('items').items();
  }

  /** Those of some objects that exist, as they are live. */
  async getAll(manifests: string | object): Promise<Field[]> {
    const json = await this.kubectl(
      ['get', '--filename=-', '--ignore-not-found', '--show-managed-fields', '--output=json'],
      manifests,
    );
    const found = fieldOf(json.trim() === '' ? { items: [] } : JSON.parse(json));
    return found.get('items').isSet ? found.get('items').items() : [found];
  }
}
