import { programOf } from '../../container/launch.ts';
import type { Behaviour, Chain } from '../../container/launchers/chain.ts';
import type { Delivery, Failure } from '../../container/launchers/delivery.ts';
import { isUtility } from '../../container/shell/children.ts';
import { formatCommand } from '../../container/text.ts';
import type { InspectedContainer } from '../../inventory/containers.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { containersBehind } from '../../kube/objects/service.ts';
import { mayDelay } from '../../kube/pods/termination.ts';
import type { Program } from '../../servers/program.ts';
import { unblockStopSignal } from '../../servers/signal-path.ts';
import {
  deliveryIn,
  imageMarks,
  isService,
  mayBeStoppedByHook,
  processesOf,
  subjectOf,
} from '../containers.ts';
import { defineRule, type Fix, mark, type Report, type RuleContext } from '../rule.ts';
import { needsParent } from './applications.ts';
import { delaysItsExit } from './delay-settings.ts';
import { drainDelayFix, mayServeBehind } from './drain-delay.ts';

/** util-linux's su and runuser kill their child soon after a signal, as su(1) says under SIGNALS. */
const KILLS_ITS_CHILD = /^(su|runuser)$/;

export const signalNotDelivered = defineRule({
  id: 'signal-not-delivered',
  operation: 'deploy',
  stake: 'requests',
  scope: 'built',
  needs: ['image'],
  breaks: 'pod-stops',
  severities: ['error', 'warning'],
  what: 'Something between PID 1 and the server drops the stop signal, or exits without waiting for the server. It is a warning where that hangs on a shell, an npm version or a branch of a script that is not known, where a preStop hook may stop the server instead, where the server runs in the background beside the main program, or where the program is not known to be a server.',
  why: "The kubelet signals only PID 1, and when PID 1 exits, everything else in the container is killed. Debian's `sh` stays as the parent of a shell-form command and passes nothing on, and npm runs every script through it; Alpine's `sh` and bash hand their place to the last command. No shell does so in a script file.",
  example: `
  # Dockerfile
  FROM node:22-slim
  COPY server.js .
  EXPOSE 8080
- CMD node server.js
+ CMD ["node", "server.js"]`,
  fix: {
    safety: 'unsafe',
    note: 'A server that never heard the signal went on serving while its endpoint was withdrawn. Once it hears it, it needs a preStop sleep or a delay of its own. There is no fix where a program with no handler would become PID 1, or where what the script starts could not be followed.',
  },

  *check(context) {
    for (const inspected of context.images.all) {
      if (inspected.workload?.isLongRunning === false) continue;
      const reports = inspected.programs.flatMap(
        (program) => reportOn(inspected, program, context) ?? [],
      );
      // One launcher that drops the signal is one cause, however many programs lie below it.
      const worst = reports.find(({ severity }) => severity === 'error') ?? reports[0];
      if (worst) yield worst;
    }
  },
});

function reportOn(
  inspected: InspectedContainer,
  program: Program,
  context: RuleContext,
): Report | undefined {
  const { chain, reader } = program;
  if (!chain || isUtility(chain.end) || !isService(inspected, program)) return undefined;
  const delivery = deliveryIn(inspected, chain);
  if (!('failure' in delivery)) return undefined;
  if ((chain.isIncidental || isOnlyThisBranch(inspected, chain)) && !isKnownServer(program))
    return undefined;
  const isServing = takesTraffic(inspected, context.inventory);
  if (!reader && !inspected.isBuiltHere && !isServing) return undefined;

  const { link, behaviour } = delivery.failure;
  const caveat = caveatOf(delivery, chain, inspected);
  const matters = reader !== undefined || !inspected.workload || isServing;
  const needsDelay = isServing && !mayDelay(inspected.container?.preStop);
  return {
    severity: caveat || !matters ? 'warning' : 'error',
    object: inspected.object,
    message: `When ${subjectOf(inspected)} is stopped, ${consequenceOf(delivery.failure, chain, inspected)}${caveat ? `, ${caveat}` : ''}.`,
    marks: [
      mark(link.at, behaviour.reason ?? 'passes no signal on'),
      ...(link.evidence ? [mark(link.evidence.at, link.evidence.value)] : []),
      ...imageMarks(inspected),
    ],
    processes: processesOf(chain, link),
    help: `${remedyOf(inspected, program, behaviour)}${needsDelay ? '; add a preStop sleep with it, since the server will then stop at once' : ''}`,
    fix: fixOf(inspected, program, context),
  };
}

function remedyOf(
  inspected: InspectedContainer,
  { chain, facts }: Program,
  { remedy = 'start the server directly' }: Behaviour,
): string {
  if (chain?.unseen && KILLS_ITS_CHILD.test(programOf(chain.end)))
    return `start the server with \`exec setpriv\` or \`exec gosu\`, since ${programOf(chain.end)} can kill its child 2 s after the signal`;
  const isDeaf = needsParent(inspected, facts?.shutdown.handler);
  return isDeaf && !chain?.links.some(({ kind }) => kind === 'init')
    ? `${remedy}, once it has a handler for the signal`
    : remedy;
}

function fixOf(
  inspected: InspectedContainer,
  program: Program,
  context: RuleContext,
): Fix | undefined {
  const { workload, container, programs } = inspected;
  const { chain, facts } = program;
  const unblock = (each: Program) =>
    each.chain
      ? unblockStopSignal(each.chain, needsParent(inspected, each.facts?.shutdown.handler))
      : [];
  // A handler that only logs keeps the program running wherever it stands.
  if (!chain || facts?.shutdown.handler?.ignoresAt || unblock(program).length === 0)
    return undefined;
  // Fixing only one branch of a script would leave the others looking like exceptions.
  const changes = programs
    .filter((each) => each === program || (each.chain && isWorkingBranch(each.chain)))
    .flatMap(unblock);
  const summary = 'let the stop signal reach the server';
  const effect = [
    'It then stops when it is told, and no longer works on through the grace period.',
    !facts && 'Its source was not read: as PID 1 it ignores the signal unless it has a handler.',
    chain.links.some(({ launch }) => /^(np[mx]|yarn|pnpm)$/.test(programOf(launch))) &&
      "Started directly, it gets no npm_package_ variables; with `exec` in it, a script no longer runs in Windows' cmd.",
    !workload && 'Give its pods a preStop sleep.',
  ]
    .filter(Boolean)
    .join(' ');
  const delaysItself = facts?.shutdown.delays;
  // A container behind the one that takes the traffic must outlast the requests too.
  const mayServe =
    takesTraffic(inspected, context.inventory) ||
    (workload && container && mayServeBehind(container, workload, context));
  if (!workload || !container || !mayServe || delaysItself || delaysItsExit(container))
    return { summary, changes, effect };
  const delay = drainDelayFix(workload, [container], context);
  return (
    delay && {
      ...delay,
      summary: `${summary}, and ${delay.summary}`,
      changes: [...changes, ...delay.changes],
      effect:
        `${effect} The sleep covers the time in which proxies still send it requests. ${delay.effect ?? ''}`.trim(),
    }
  );
}

/** An application may be a migration or another chore, so its source must show that it listens. */
function isKnownServer({ reader, facts }: Program): boolean {
  return reader?.role === 'application'
    ? facts?.shutdown.handler?.listens === true
    : reader !== undefined;
}

/** Whether a chain is one branch of a script, and does more than idle. */
function isWorkingBranch({ isAlternative = false, end }: Chain): boolean {
  return isAlternative && !isUtility(end);
}

function isOnlyThisBranch(
  inspected: InspectedContainer,
  { isAlternative = false }: Chain,
): boolean {
  return (
    isAlternative &&
    inspected.programs.some(
      ({ chain }) => chain && deliveryIn(inspected, chain).outcome !== 'fails',
    )
  );
}

/** Says why the failure is not certain, as the end of a sentence. */
function caveatOf(
  { outcome, failure: { behaviour } }: Extract<Delivery, { failure: Failure }>,
  chain: Chain,
  inspected: InspectedContainer,
): string | undefined {
  if (outcome === 'may-fail') return `if ${behaviour.condition ?? 'its shell stays as a parent'}`;
  if (mayBeStoppedByHook(inspected)) return 'unless its preStop hook stops it first';
  // php-fpm behind an nginx that finishes its requests has none left by then.
  if (behaviour.relay === 'strands' && chain.isIncidental)
    return 'and loses any work that outlasts the main program';
  if (isOnlyThisBranch(inspected, chain)) return 'if its script takes this branch';
  const hasDeliveringBranch = inspected
    .chainsIfReplaced()
    .some((each) => isWorkingBranch(each) && deliveryIn(inspected, each).outcome !== 'fails');
  return hasDeliveringBranch ? 'unless its envFrom sends its script another way' : undefined;
}

function takesTraffic({ workload, container }: InspectedContainer, inventory: Inventory): boolean {
  if (!workload || !container) return false;
  const services = inventory.trafficServicesOf(workload);
  return services.length > 0 && containersBehind(services, workload.pod).includes(container);
}

function consequenceOf({ type }: Failure, chain: Chain, { workload }: InspectedContainer): string {
  const isNamed =
    chain.links.at(-1)?.launch !== chain.end && /\w/.test(chain.end.argv[0]?.value ?? '');
  const program = isNamed ? formatCommand(chain.end.argv.slice(0, 1)) : 'its server';
  const signal = chain.signal ? `SIG${chain.signal.value}` : 'the stop signal';
  const grace = workload?.pod.graceSeconds;
  if (type === 'ignored')
    return `${program} never gets ${signal}, and is killed ${grace === undefined ? 'at the end of the grace period' : `after ${grace} s`}`;
  if (type === 'untold') return `${program} is killed without ever getting ${signal}`;
  return `${program} is killed just after ${signal}, before it can finish`;
}
