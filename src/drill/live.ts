import { connect } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { fieldOf } from '../base/field.ts';
import { InputError } from '../base/problem.ts';
import { outputOf, runProgram } from '../base/program.ts';
import { formatSelector, readSelector } from '../kube/objects/selector.ts';
import type { ClusterAddress } from '../sources/cluster/address.ts';
import { addressFlags } from '../sources/cluster/kubectl.ts';
import { verdictOfRollout } from './deploy.ts';
import { diagnoseDeploy } from './diagnose-deploy.ts';
import type { Log } from './log.ts';
import type { Load } from './options.ts';
import { noGoodReply, type Verdict } from './outcome.ts';
import { PodWatch } from './pod-watch.ts';
import { RolloutTraffic } from './rollout-traffic.ts';
import { judge } from './traffic/judge.ts';
import { ProxiedConnection } from './traffic/proxied-connection.ts';
import type { Destination } from './traffic/traffic.ts';
import { pause, until } from './waiting.ts';

const LONGEST_ROLLOUT_SECONDS = 900;
const POLL_SECONDS = 0.5;

export interface LiveTarget extends ClusterAddress {
  readonly url: URL;
  /** KIND/NAME */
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
export async function drillLive(target: LiveTarget, load: Load, log: Log): Promise<Verdict> {
  const { workload, url, signal } = target;
  const context = target.context ?? (await kubectl(target, ['config', 'current-context'])).trim();
  // Named on each call, so that it cannot change between the question and the deed.
  const ask = (...args: string[]) => kubectl({ ...target, context }, args);
  const get = async (...args: string[]) =>
    fieldOf(JSON.parse(await ask('get', '--output=json', ...args)));
  const object = await get('--', workload);
  const selector = readSelector(object.get('spec', 'selector'));
  if (!selector || !object.get('spec', 'template').isSet)
    throw new InputError(`${workload} is not a Deployment, StatefulSet or DaemonSet.`);
  const title = `${object.get('kind').text()} ${object.get('metadata', 'namespace').text()}/${object.get('metadata', 'name').text()}`;
  if (
    !(await target.confirm(
      `Restart every pod of ${title} in the context ${context}, while sending traffic to ${url.origin}?`,
    ))
  )
    throw new InputError('Nothing was restarted.');

  const pods = new PodWatch(() => get('pods', `--selector=${formatSelector(selector)}`), log);
  const traffic = new RolloutTraffic(load, directlyTo(url, log), log, signal);
  const first = await traffic.tryOnce();
  await pods.look();
  log.begin('rolling');
  if (first.type !== 'ok') return noGoodReply(first, load.request, log);
  const old = pods.uids;
  await traffic.around(async () => {
    await ask('rollout', 'restart', '--', workload);
    const isRolled = async () => {
      await Promise.all([pods.look(), pause(POLL_SECONDS, signal)]);
      return (
        pods.uids.every((uid) => !old.includes(uid)) &&
        /successfully rolled out|roll ?out complete|update complete/.test(
          await ask('rollout', 'status', '--watch=false', '--', workload),
        )
      );
    };
    if (!(await until(isRolled, LONGEST_ROLLOUT_SECONDS, signal)))
      throw new InputError(
        `The rollout of ${title} had not finished after ${LONGEST_ROLLOUT_SECONDS / 60} minutes. It goes on in the cluster.`,
      );
  });
  log.notes.add(
    'From outside it cannot be told which pod a request went to, so the causes are those that the client saw.',
  );
  const diagnoses = diagnoseDeploy(log, {
    wasKilled: false,
    ignoredSignal: false,
    preStopSeconds: 5,
    hasReadiness: true,
  });
  return { ...verdictOfRollout(title, log), diagnoses };
}

async function kubectl(target: LiveTarget, args: readonly string[]): Promise<string> {
  const outcome = await runProgram('kubectl', [...addressFlags(target), ...args], {
    cwd: target.cwd,
  });
  return outputOf('kubectl', outcome);
}

function directlyTo(url: URL, log: Log): Destination<undefined> {
  const isSecure = url.protocol === 'https:';
  const address = {
    host: url.hostname.replaceAll(/^\[|\]$/g, ''),
    port: Number(url.port || (isSecure ? 443 : 80)),
  };
  const servername = /[a-z]$/i.test(url.hostname) ? url.hostname : undefined;
  return {
    dial: () => ({
      target: undefined,
      line: new ProxiedConnection(
        isSecure ? connectTls({ ...address, servername }) : connect(address),
        0,
      ),
    }),
    onSilentClose: () => log.silentCloses++,
    judge: (attempt) => judge(attempt, { mayShed: 'status' in attempt && attempt.asksToRetry }),
  };
}
