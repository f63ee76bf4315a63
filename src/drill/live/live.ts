import { fieldOf } from '../../base/field.ts';
import { InputError } from '../../base/problem.ts';
import { outputOf } from '../../base/program.ts';
import { KUBE_PROXY } from '../../kube/fronts/front.ts';
import { formatSelector, readSelector } from '../../kube/objects/selector.ts';
import type { ClusterAddress } from '../../sources/cluster/address.ts';
import { addressFlags } from '../../sources/cluster/kubectl.ts';
import { runKubectl } from '../../sources/cluster/run-kubectl.ts';
import type { Conclusion } from '../conclusion.ts';
import { conclusionOfRollout } from '../deploy/deploy.ts';
import { diagnoseDeploy } from '../deploy/diagnose-deploy.ts';
import { rollUnderTraffic } from '../deploy/rollout-traffic.ts';
import type { Log } from '../log.ts';
import type { DrillOptions } from '../options.ts';
import { loadOf, requestOf } from '../traffic/load.ts';
import { pause, until } from '../waiting.ts';
import { LiveDestination } from './live-destination.ts';
import { liveProtocolOf } from './live-protocol.ts';
import { PodWatch } from './pod-watch.ts';

const LONGEST_ROLLOUT_SECONDS = 900;
const POLL_SECONDS = 0.5;
/** The timeout ends a watch whose connection has died, or whose drill was killed. */
const WATCH_FLAGS = ['--watch', '--output-watch-events', '--output=json', '--request-timeout=45s'];

export interface LiveTarget extends ClusterAddress {
  readonly url: URL;
  /** The workload as KIND/NAME. */
  readonly workload: string;
  readonly namespace: string | undefined;
  readonly cwd: string;
  readonly confirm: (question: string) => Promise<boolean>;
  readonly signal: AbortSignal;
}

/**
 * Restarts a workload of a real cluster, under traffic to its URL.
 * @throws InputError
 */
export async function drillLive(
  target: LiveTarget,
  options: DrillOptions,
  log: Log,
): Promise<Conclusion> {
  const { workload, url, signal } = target;
  // A request that is not valid is refused before the cluster is asked anything.
  requestOf(options);
  const context = target.context ?? (await kubectl(target, ['config', 'current-context'])).trim();
  // Every call names the context, so that it cannot change after the user has confirmed.
  const confirmed = { ...target, context };
  const run = (...args: string[]) => kubectl(confirmed, args);
  const get = async (...args: string[]) =>
    fieldOf(JSON.parse(await run('get', '--output=json', ...args)));
  const object = await get('--', workload);
  const selector = readSelector(object.get('spec', 'selector'));
  if (!selector || !object.get('spec', 'template').isSet)
    throw new InputError(`${workload} is not a Deployment, StatefulSet or DaemonSet.`);
  // A user who may not list Services still has the pod's own ports and probes to go by.
  const services = await get('services').catch(() => undefined);
  const declared = liveProtocolOf(object, services?.get('items').items() ?? [], url, options);
  const load = await loadOf(options, declared);
  const title = `${object.get('kind').text()} ${object.get('metadata', 'namespace').text()}/${object.get('metadata', 'name').text()}`;
  const question = `Restart every pod of ${title} in the context ${context}, while sending traffic to ${url.origin}?`;
  if (!(await target.confirm(question))) throw new InputError('Nothing was restarted.');

  const podArgs = ['pods', `--selector=${formatSelector(selector)}`];
  const pods = new PodWatch(
    {
      list: () => get(...podArgs),
      watch: (onLine, stop) =>
        runKubectl([...addressFlags(confirmed), 'get', ...podArgs, ...WATCH_FLAGS], {
          cwd: target.cwd,
          signal: stop,
          onLine,
        }),
    },
    log,
  );
  const roll = async () => {
    const old = pods.uids;
    await run('rollout', 'restart', '--', workload);
    const isRolled = async () => {
      await pause(POLL_SECONDS, signal);
      pods.throwIfFailed();
      return (
        pods.uids.every((uid) => !old.includes(uid)) &&
        /successfully rolled out|roll ?out complete|update complete/.test(
          await run('rollout', 'status', '--watch=false', '--', workload),
        )
      );
    };
    if (!(await until(isRolled, LONGEST_ROLLOUT_SECONDS, signal)))
      throw new InputError(
        `The rollout of ${title} had not finished after ${LONGEST_ROLLOUT_SECONDS / 60} minutes. It goes on in the cluster.`,
      );
  };
  const destination = new LiveDestination(url, pods, log);
  const rolled = await rollUnderTraffic(load, destination, {
    log,
    signal,
    prepare: () => pods.start(signal),
    roll,
  }).finally(() => pods.stop());
  if ('failure' in rolled) return rolled.failure;
  log.notes.add(
    'From outside it cannot be told which pod a request went to, so the causes are those that the client saw.',
  );
  const diagnoses = diagnoseDeploy(log, {
    protocol: rolled.protocol,
    kill: log.killedPods > 0 ? { wasListening: undefined } : undefined,
    timings: { preStopSeconds: KUBE_PROXY.delaySeconds },
    hasReadiness: true,
    keepsConnections: true,
    gatewayErrors: destination.gatewayErrors,
  });
  return { ...conclusionOfRollout(title, log), diagnoses, protocol: rolled.protocol };
}

async function kubectl(target: LiveTarget, args: readonly string[]): Promise<string> {
  const allArgs = [...addressFlags(target), ...args];
  return outputOf('kubectl', await runKubectl(allArgs, { cwd: target.cwd }));
}
