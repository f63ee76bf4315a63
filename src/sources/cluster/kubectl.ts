import { InputError, refuseEmpty } from '../../base/problem.ts';
import { errorSummaryOf } from '../../base/program.ts';
import type { ClusterAddress } from './address.ts';
import { kubectlVersion, runKubectl } from './run-kubectl.ts';

export type ApiRefusal = 'forbidden' | 'not served' | 'failing';

export type Reply =
  { readonly body: unknown } | { readonly refusal: ApiRefusal; readonly complaint: string };

/** Returns the API server's reason in what kubectl printed, as in "Error from server (Forbidden)". */
export function apiStatusIn(stderr: string): string | undefined {
  return /^Error from server \((\w+)\)/m.exec(stderr)?.[1];
}

const REFUSALS = new Map<string | undefined, ApiRefusal>([
  ['Forbidden', 'forbidden'],
  ['NotFound', 'not served'],
  ['InternalError', 'failing'],
  ['ServiceUnavailable', 'failing'],
]);

const KEEPS_SERVER_PATH_SINCE = 34;

/** A server's address has no spaces, though a context's name may. */
const SERVER_AND_CONTEXT = '{.clusters[0].cluster.server} {.current-context}';

export function unreadableCluster(cause: string): InputError {
  return new InputError(`The cluster cannot be read: ${cause}${cause.endsWith('?') ? '' : '.'}`);
}

/** Reads from a cluster through the user's kubectl, which knows how to sign in. It only ever sends GET. */
export class Kubectl {
  private constructor(
    private readonly flags: readonly string[],
    private readonly cwd: string,
    private readonly prefix: string,
    /** The context that kubectl chose or was given. Inside a pod there is none. */
    readonly context?: string,
  ) {}

  /** @throws InputError */
  static async connect({ context, kubeconfig }: ClusterAddress, cwd: string): Promise<Kubectl> {
    const flags = addressFlags({ context, kubeconfig });
    const view = await runKubectl(
      [...flags, 'config', 'view', '--minify', `--output=jsonpath=${SERVER_AND_CONTEXT}`],
      { cwd },
    );
    if (view.type === 'missing')
      throw new InputError('kubectl is needed to read a cluster, and is not on PATH.');
    if (view.type === 'done') {
      const [, server = '', chosen] = /^(\S*)(?: (.+))?/.exec(view.output.trimEnd()) ?? [];
      return new Kubectl(flags, cwd, await prefixFor(server, cwd), chosen);
    }
    // Inside a pod there is no context, and kubectl still finds the cluster.
    if (flags.length === 0 && process.env['KUBERNETES_SERVICE_HOST'])
      return new Kubectl(flags, cwd, '');
    throw new InputError(`kubectl has no cluster to read: ${errorSummaryOf(view.reason)}.`);
  }

  /** @throws InputError If the cluster cannot be reached, or does not let the user sign in. */
  async get(path: string): Promise<Reply> {
    const args = [...this.flags, 'get', `--raw=${this.prefix}${path}`];
    const outcome = await runKubectl(args, { cwd: this.cwd });
    if (outcome.type === 'done') return { body: parseAnswer(outcome.output, path) };
    if (outcome.type === 'missing') throw unreadableCluster('kubectl is no longer on PATH');
    const complaint = errorSummaryOf(outcome.reason);
    const refusal = REFUSALS.get(apiStatusIn(outcome.reason));
    if (refusal) return { refusal, complaint };
    throw unreadableCluster(complaint);
  }
}

/** Refuses empty values, which kubectl and helm take as unset, and so reach another cluster. */
export function addressFlags(
  { kubeconfig, context, namespace }: ClusterAddress & { readonly namespace?: string | undefined },
  program: 'kubectl' | 'helm' = 'kubectl',
): string[] {
  const given = {
    '--kubeconfig': kubeconfig,
    [program === 'helm' ? '--kube-context' : '--context']: context,
    '--namespace': namespace,
  };
  refuseEmpty(given);
  return Object.entries(given).flatMap(([name, value]) => (value ? `${name}=${value}` : []));
}

/**
 * An older kubectl's `get --raw` drops the path of the server's address, which proxies such as
 * Rancher's need (kubernetes/kubernetes#131165). Trying both ways could read the proxy's own cluster.
 */
async function prefixFor(server: string, cwd: string): Promise<string> {
  const path = server.replace(/^(\w+:\/\/)?[^/]*/, '').replace(/\/$/, '');
  if (path === '') return '';
  const version = (await kubectlVersion(cwd)) ?? 0;
  return version >= KEEPS_SERVER_PATH_SINCE ? '' : path;
}

function parseAnswer(text: string, path: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw unreadableCluster(
      `its answer to ${path} is not JSON, so a proxy or a sign-in page may be in the way`,
    );
  }
}
