import { once } from 'node:events';
import { connect } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { fieldOf } from '../base/field.ts';
import { InputError } from '../base/problem.ts';
import { outputOf } from '../base/program.ts';
import { KUBE_PROXY } from '../kube/fronts/front.ts';
import { formatSelector, readSelector } from '../kube/objects/selector.ts';
import type { ClusterAddress } from '../sources/cluster/address.ts';
import { addressFlags } from '../sources/cluster/kubectl.ts';
import { runKubectl } from '../sources/cluster/run-kubectl.ts';
import { conclusionOfRollout } from './deploy.ts';
import { diagnoseDeploy } from './diagnose-deploy.ts';
import type { Load } from './load.ts';
import type { Log } from './log.ts';
import type { Conclusion } from './outcome.ts';
import { PodWatch } from './pod-watch.ts';
import { rollUnderTraffic } from './rollout-traffic.ts';
import { classify } from './traffic/classify.ts';
import { ProxiedConnection } from './traffic/proxied-connection.ts';
import type { Destination } from './traffic/trial.ts';
import { pause, until } from './waiting.ts';

const LONGEST_ROLLOUT_SECONDS = 900;
const POLL_SECONDS = 0.5;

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
export async function drillLive(target: LiveTarget, load: Load, log: Log): Promise<Conclusion> {
  const { workload, url, signal } = target;
  const context = target.context ?? (await kubectl(target, ['config', 'current-context'])).trim();
  // Every call names the context, so that it cannot change after the user has confirmed.
  const run = (...args: string[]) => kubectl({ ...target, context }, args);
  const get = async (...args: string[]) =>
    fieldOf(JSON.parse(await run('get', '--output=json', ...args)));
  const object = await get('--', workload);
  const selector = readSelector(object.get('spec', 'selector'));
  if (!selector || !object.get('spec', 'template').isSet)
    throw new InputError(`${workload} is not a Deployment, StatefulSet or DaemonSet.`);
  const title = `${object.get('kind').text()} ${object.get('metadata', 'namespace').text()}/${object.get('metadata', 'name').text()}`;
  const question = `Restart every pod of ${title} in the context ${context}, while sending traffic to ${url.origin}?`;
  if (!(await target.confirm(question))) throw new InputError('Nothing was restarted.');

  const pods = new PodWatch(() => get('pods', `--selector=${formatSelector(selector)}`), log);
  const roll = async () => {
    const old = pods.uids;
    await run('rollout', 'restart', '--', workload);
    const isRolled = async () => {
      await Promise.all([pods.refresh(), pause(POLL_SECONDS, signal)]);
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
  const prepare = () => pods.refresh();
  const rolled = await rollUnderTraffic(load, directlyTo(url, log), {
    log,
    signal,
    prepare,
    roll,
  });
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
  });
  return { ...conclusionOfRollout(title, log), diagnoses, protocol: rolled.protocol };
}

async function kubectl(target: LiveTarget, args: readonly string[]): Promise<string> {
  const allArgs = [...addressFlags(target), ...args];
  return outputOf('kubectl', await runKubectl(allArgs, { cwd: target.cwd }));
}

function directlyTo(url: URL, log: Log): Destination<undefined> {
  const isSecure = url.protocol === 'https:';
  const address = {
    host: url.hostname.replaceAll(/^\[|\]$/g, ''),
    port: Number(url.port || (isSecure ? 443 : 80)),
  };
  const servername = /[a-z]$/i.test(url.hostname) ? url.hostname : undefined;
  return {
    keepsSendingTo: () => true,
    dial(_keepsAlive, protocol) {
      const ALPNProtocols = [protocol === 'h2' || protocol === 'grpc' ? 'h2' : 'http/1.1'];
      const socket = isSecure
        ? connectTls({ ...address, servername, ALPNProtocols })
        : connect(address);
      const connecting = once(socket, isSecure ? 'secureConnect' : 'connect').then(() => socket);
      const connection = new ProxiedConnection(connecting, 0, isSecure);
      // An address that drops packets would otherwise keep the socket, and so the process, for minutes.
      connection.on('close', () => socket.connecting && socket.destroy());
      return { target: undefined, connection };
    },
    onSilentClose: () => log.silentCloses++,
    classify: (attempt) =>
      classify(attempt, { mayShed: 'status' in attempt && attempt.asksToRetry === true }),
  };
}
