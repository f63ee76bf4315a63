import { setMaxListeners } from 'node:events';
import { resolve } from 'node:path';
import { resultOf } from './conclusion.ts';
import { drillLive } from './live/live.ts';
import { drillLocally } from './local.ts';
import { Log } from './log.ts';
import { assertUsable, type DrillOptions } from './options.ts';
import type { DrillResult } from './result.ts';

const PROGRESS_MS = 200;

/**
 * Runs the real service under the kubelet's rules, with traffic, and counts what is lost.
 *
 * @throws InputError For bad options, and for a service that never starts.
 * @example
 * const { outcome, requests } = await drill({ drill: 'deploy', manifest: 'k8s', command: ['node', 'server.js'] });
 */
export async function drill(options: DrillOptions): Promise<DrillResult> {
  assertUsable(options);
  const { url, workload, namespace, context, kubeconfig } = options;
  const cwd = resolve(options.cwd ?? '.');
  const signal = AbortSignal.any(options.signal ? [options.signal] : []);
  setMaxListeners(0, signal);
  const confirm = options.confirm ?? (() => Promise.resolve(false));
  let shown: Log | undefined;
  const newLog = () => (shown = new Log());
  const timer = setInterval(() => {
    if (shown?.activity === undefined) return;
    options.onProgress?.({ ...shown.requests, seconds: shown.now, activity: shown.activity });
  }, PROGRESS_MS);
  try {
    if (url === undefined || workload === undefined)
      return await drillLocally(options, { cwd, signal, confirm, newLog });
    const log = newLog();
    // The progress line would overwrite the question that comes before a cluster is touched.
    log.activity = undefined;
    const target = { url: new URL(url), workload, namespace, context, kubeconfig, cwd };
    const conclusion = await drillLive({ ...target, confirm, signal }, options, log);
    return resultOf('deploy', conclusion, log);
  } finally {
    clearInterval(timer);
  }
}
