import type { Locatable } from '../../../base/source-file.ts';
import { Unseen } from '../../../base/unseen.ts';
import { isKnown } from '../../../container/text.ts';
import { recipeFor } from '../../recipe.ts';
import { RESETS_IDLE, type Shutdown } from '../../server.ts';
import { durationIn } from '../settings/settings.ts';
import { nameOf, secondsOf } from '../source/calls.ts';
import { RETIRES_CONNECTIONS } from '../source/sources.ts';
import { isAtLeast, type SpringApplication } from './application.ts';

const TIMEOUT = 'spring.lifecycle.timeout-per-shutdown-phase';
const RECIPE = recipeFor('spring-boot');
/** Code that may drain the server itself, or give Spring settings that no file of ours shows. */
const MAY_DRAIN =
  /\b(ContextClosedEvent|Shutdown\.GRACEFUL|server\.shutdown|addShutdownHook|EnvironmentPostProcessor|[sS]etDefaultProperties)\b/;

export async function springShutdownOf(application: SpringApplication): Promise<Shutdown | Unseen> {
  const { settings, sources, launch, build } = application;
  const timeout = settings.get(TIMEOUT);
  const deadline = durationIn(timeout, 'ms');
  if (timeout && !deadline) return setAtRunTime(TIMEOUT);
  const cuts = (at: Locatable, label: string, cure: string): Shutdown | Unseen => {
    if (settings.unseen) return settings.unseen;
    if (sources.mentioning(MAY_DRAIN).length > 0)
      return new Unseen(
        'not-understood',
        'what its own code does to stop Spring could not be told',
      );
    const outcome = 'Spring Boot exits in the middle of its work';
    return { faults: [{ type: 'cuts-work', outcome, at, label, help: `${cure}; ${RECIPE}` }] };
  };

  const hook = settings.get('spring.main.register-shutdown-hook');
  if (hook?.value === 'false')
    return cuts(hook.at, 'leaves Spring with no shutdown hook', 'remove this setting');
  // The default of 30 s is left out: it passes the grace period only for a request that long.
  if (!application.isWeb) return { deadlineSeconds: deadline };

  const mode = settings.get('server.shutdown');
  const versionAt = (build?.springBootVersion ?? launch).at;
  const graceful = 'set server.shutdown=graceful';
  if (isAtLeast(application, 2, 3) === false)
    return cuts(
      versionAt,
      'has no graceful shutdown, which came in 2.3',
      `upgrade, and ${graceful}`,
    );
  if (mode && !isKnown(mode.value)) return setAtRunTime('server.shutdown');
  if (mode && mode.value.toLowerCase() !== 'graceful')
    return cuts(mode.at, 'waits for no request', graceful);
  if (!mode) {
    if (settings.unseen) return settings.unseen;
    const isGraceful = isAtLeast(application, 3, 4);
    if (isGraceful === undefined)
      return new Unseen('unreadable', 'its version of Spring Boot was not found');
    if (!isGraceful)
      return settings.isOpen
        ? setAtRunTime('server.shutdown')
        : cuts(versionAt, 'waits for no request by default, before 3.4', graceful);
  }
  if (deadline && deadline.value < 1 && /^\d+$/.test(timeout?.value ?? ''))
    return cuts(deadline.at, 'has no unit, and so counts milliseconds', 'add a unit, as in 20s');

  const resetsIdle = {
    ...RESETS_IDLE,
    at: mode?.at ?? versionAt,
    label: 'waits for requests, but closes kept-alive connections without notice',
    help: `answer with \`Connection: close\` for a few seconds before the server stops; ${RECIPE}`,
  } as const;
  return {
    ...(await delayOf(application)),
    deadlineSeconds: deadline,
    faults: sources.mentioning(RETIRES_CONNECTIONS).length > 0 ? [] : [resetsIdle],
  };
}

/** Spring tells its listeners that the context is closing before it stops the web server. */
async function delayOf({ sources }: SpringApplication): Promise<Shutdown> {
  const listeners = sources.mentioning(/\bContextClosedEvent\b/);
  const trees = await sources.parse(listeners);
  const [sleep] = trees
    .flatMap(({ root }) => root.find(['method_declaration']))
    .filter((method) => /\bContextClosedEvent\b/.test(method.text))
    .flatMap((method) => method.find(['method_invocation']))
    .filter((call) => nameOf(call) === 'sleep');
  const delays = listeners.some(({ text }) => /\bsleep\s*\(/.test(text.content));
  return { delays, delaySeconds: sleep && secondsOf(sleep, 0.001) };
}

function setAtRunTime(name: string): Unseen {
  return new Unseen('set-at-run-time', `${name} may be set when it runs`);
}
