import { setTimeout as sleep } from 'node:timers/promises';
import type { Field } from '../../base/field.ts';
import { InputError, reasonOf } from '../../base/problem.ts';
import { CommandError } from '../../base/program.ts';
import { list } from '../../base/words.ts';
import { addressesOf } from '../../kube/objects/route.ts';
import { formatSelector, readSelector } from '../../kube/objects/selector.ts';
import { hasCondition, readPodStatus } from '../../kube/pods/pod-status.ts';
import { isObserved, isPodOf, whyNotReady } from '../../kube/workloads/workload-status.ts';
import type { Cluster } from '../cluster.ts';
import { conditionOf } from '../commands.ts';
import type { Ref, Verification } from '../step.ts';

const POLL_MS = 500;
const REQUEST_SECONDS = 10;

export interface WaitOptions {
  readonly timeoutSeconds: number;
  readonly settleSeconds: number;
  readonly url: string | undefined;
  readonly signal: AbortSignal | undefined;
}

/**
 * Polls until a verification holds.
 * @throws InputError If it does not hold in time.
 */
export async function verify(
  verification: Verification,
  cluster: Cluster,
  wait: WaitOptions,
): Promise<void> {
  const { timeoutSeconds, settleSeconds, url, signal } = wait;
  if (verification.type === 'settled') await sleep(settleSeconds * 1000, undefined, { signal });
  const deadline = performance.now() + timeoutSeconds * 1000;
  for (;;) {
    // An API server that is away for a moment is no reason to stop halfway.
    const obstacle = await obstacleTo(verification, cluster, url).catch((error: unknown) => {
      if (error instanceof CommandError) return error.message.replace(/\.$/, '');
      throw error;
    });
    if (obstacle === undefined) return;
    if (performance.now() > deadline)
      throw new InputError(
        `After ${timeoutSeconds} s it is still not so that ${conditionOf(verification)}: ${obstacle}.`,
      );
    await sleep(POLL_MS, undefined, { signal });
  }
}

async function obstacleTo(
  verification: Verification,
  cluster: Cluster,
  url: string | undefined,
): Promise<string | undefined> {
  if (verification.type === 'settled') return url === undefined ? undefined : probeUrl(url);
  const object = await cluster.get(verification.ref);
  if (verification.type === 'gone') return object && 'it is still there';
  if (!object) return 'it does not exist';
  switch (verification.type) {
    case 'ready':
      return whyNotReady(object) ?? describeStopping(await podsOf(object, cluster));
    case 'endpoints':
      return missingEndpoints(verification.ref, verification.workload, cluster);
    case 'budget': {
      // A budget that cannot be computed never catches up. That is not our doing; `check` says why.
      const hasFailed = object
        .get('status', 'conditions')
        .items()
        .some((each) => each.get('reason').value === 'SyncFailed');
      return isObserved(object) || hasFailed ? undefined : 'its controller has not seen the change';
    }
    case 'address': {
      const addresses = addressesOf(object);
      if (verification.addresses.some((each) => addresses.includes(each))) return undefined;
      return addresses.length === 0
        ? 'it has no address'
        : `it is at ${list(addresses)}, where no name points yet`;
    }
  }
}

/** A workload's status leaves out terminating pods, although they still finish requests. */
function describeStopping(pods: readonly Field[]): string | undefined {
  const stopping = pods.filter(isStopping);
  return stopping.length > 0
    ? `${list(stopping.map(nameOf))} still ${stopping.length === 1 ? 'is' : 'are'} stopping`
    : undefined;
}

async function podsOf(workload: Field, cluster: Cluster): Promise<Field[]> {
  const selector = formatSelector(readSelector(workload.get('spec', 'selector')) ?? []);
  return (await cluster.list('pods', selector)).filter((pod) => isPodOf(workload, pod));
}

async function missingEndpoints(
  service: Ref,
  ref: Ref,
  cluster: Cluster,
): Promise<string | undefined> {
  const [workload, slices] = await Promise.all([
    cluster.get(ref),
    cluster.list('endpointslices', `kubernetes.io/service-name=${service.name}`),
  ]);
  if (!workload) return 'the workload does not exist';
  const reached = slices
    .flatMap((slice) => slice.get('endpoints').items())
    .filter((endpoint) => endpoint.get('conditions', 'ready').value !== false)
    .map((endpoint) => endpoint.get('targetRef', 'name').text());
  const missing = (await podsOf(workload, cluster))
    .filter((pod) => hasCondition(pod, 'Ready') && !isStopping(pod))
    .map(nameOf)
    .filter((name) => !reached.includes(name));
  return missing.length > 0 ? `it lacks ${list(missing)}` : undefined;
}

function isStopping(pod: Field): boolean {
  return readPodStatus(pod).isTerminating;
}

function nameOf(object: Field): string {
  return object.get('metadata', 'name').text() ?? '';
}

async function probeUrl(url: string): Promise<string | undefined> {
  try {
    const response = await fetch(url, {
      redirect: 'manual',
      signal: AbortSignal.timeout(REQUEST_SECONDS * 1000),
    });
    await response.body?.cancel();
    return response.status < 400 ? undefined : `it answers ${response.status}`;
  } catch (error) {
    return reasonOf(error instanceof Error ? (error.cause ?? error) : error);
  }
}
