import { InputError } from '../../source/problem.ts';
import { complaintIn, runProgram } from '../program.ts';

/** Which cluster. With neither, it is the one that kubectl itself would use. */
export interface ClusterAddress {
  readonly context?: string | undefined;
  readonly kubeconfig?: string | undefined;
}

export type Reply = { readonly body: unknown } | { readonly refusal: 'forbidden' | 'not served' };

/** Reads from a cluster through the user's kubectl, which knows how to sign in. It only ever sends GET. */
export class Kubectl {
  private constructor(
    private readonly flags: readonly string[],
    private readonly cwd: string,
    /** `get --raw` drops the path of the server's address, which proxies such as Rancher's need. */
    private readonly prefix: string,
  ) {}

  /** @throws InputError */
  static async connect({ context, kubeconfig }: ClusterAddress, cwd: string): Promise<Kubectl> {
    const flags = [
      ...(kubeconfig === undefined ? [] : [`--kubeconfig=${kubeconfig}`]),
      ...(context === undefined ? [] : [`--context=${context}`]),
    ];
    const outcome = await runProgram(
      'kubectl',
      [...flags, 'config', 'view', '--minify', '--output=jsonpath={.clusters[0].cluster.server}'],
      { cwd },
    );
    if (outcome.type === 'missing')
      throw new InputError('kubectl is needed to read a cluster, and is not on PATH.');
    // Inside a pod there is no context, and kubectl still finds the cluster.
    const isInPod = flags.length === 0 && process.env['KUBERNETES_SERVICE_HOST'] !== undefined;
    if (outcome.type === 'failed' && !isInPod)
      throw new InputError(`kubectl has no cluster to read: ${complaintIn(outcome.reason)}.`);
    const prefix =
      outcome.type === 'done' ? outcome.output.trim().replaceAll(/^(\w+:\/\/)?[^/]*|\/$/g, '') : '';
    return new Kubectl(flags, cwd, prefix);
  }

  /** @throws InputError If the cluster cannot be reached at all. */
  async get(path: string): Promise<Reply> {
    const outcome = await runProgram(
      'kubectl',
      [...this.flags, 'get', `--raw=${this.prefix}${path}`],
      { cwd: this.cwd },
    );
    const reason = outcome.type === 'failed' ? outcome.reason : '';
    if (reason.includes('(Forbidden)')) return { refusal: 'forbidden' };
    if (reason.includes('(NotFound)')) return { refusal: 'not served' };
    if (outcome.type !== 'done')
      throw new InputError(`The cluster cannot be read: ${complaintIn(reason)}.`);
    try {
      return { body: JSON.parse(outcome.output) };
    } catch {
      throw new InputError(
        `The cluster cannot be read: its answer to ${path} is not JSON. Is a proxy or a sign-in page in the way?`,
      );
    }
  }
}
