import type { Chain } from '../../image/chain/chain.ts';
import type { Failure } from '../../image/chain/delivery.ts';
import type { Program } from '../../image/contents.ts';
import { isUtility } from '../../image/shell/children.ts';
import { spell } from '../../image/text.ts';
import type { Inside } from '../../inventory/images.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { containersBehind } from '../../kube/service.ts';
import { mayDelay } from '../../kube/termination.ts';
import {
  deliveryIn,
  imageMarks,
  isService,
  mayBeStoppedByHook,
  processesOf,
  subjectOf,
} from '../insides.ts';
import { mark, type Report, type Rule } from '../rule.ts';

export const signalNotDelivered: Rule = {
  id: 'signal-not-delivered',
  operation: 'deploy',
  severities: ['error', 'warning'],
  what: 'Something between PID 1 and the server drops the stop signal, or exits without waiting for the server. It is a warning where that hangs on a shell, an npm version or a branch of a script that is not known, where a preStop hook may stop the server instead, or where the program is not known to be a server.',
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
    note: 'A server that never heard the signal went on serving while its endpoint was withdrawn. Once it hears it, it needs a preStop sleep or a delay of its own.',
  },

  *check({ inventory, images }) {
    for (const inside of images.all) {
      if (inside.workload?.isLongRunning === false) continue;
      const reports = inside.programs.flatMap(
        (program) => reportOn(inside, program, inventory) ?? [],
      );
      // One launcher that drops the signal is one cause, however many programs lie below it.
      const worst = reports.find(({ severity }) => severity === 'error') ?? reports[0];
      if (worst) yield worst;
    }
  },
};

function reportOn(inside: Inside, program: Program, inventory: Inventory): Report | undefined {
  const { chain, type } = program;
  if (!chain || isUtility(chain.end) || !isService(inside, program)) return undefined;
  const delivery = deliveryIn(inside, chain);
  if (!('failure' in delivery)) return undefined;
  const isOnlyThisBranch =
    chain.isAlternative &&
    inside.programs.some(
      (other) => other.chain && deliveryIn(inside, other.chain).outcome !== 'fails',
    );
  const isServer =
    type !== undefined && (program.server?.type !== 'node' || program.server.shutdown.listens);
  if ((chain.isIncidental || isOnlyThisBranch) && !isServer) return undefined;
  if (type === undefined && !inside.hasDockerfile && !takesTraffic(inside, inventory))
    return undefined;

  const { link, behaviour } = delivery.failure;
  const doubt =
    (delivery.outcome === 'may-fail' &&
      `if ${behaviour.condition ?? 'its shell stays as a parent'}`) ||
    (isOnlyThisBranch && 'if its script takes this branch') ||
    (mayBeStoppedByHook(inside) && 'unless its preStop hook stops it first');
  const matters = type !== undefined || !inside.workload || takesTraffic(inside, inventory);
  const needsDelay = takesTraffic(inside, inventory) && !mayDelay(inside.container?.preStop);
  return {
    severity: doubt || !matters ? 'warning' : 'error',
    object: inside.object,
    message: `When ${subjectOf(inside)} is stopped, ${consequenceOf(delivery.failure, chain, inside)}${doubt ? `, ${doubt}` : ''}.`,
    marks: [
      mark(link.at, behaviour.reason ?? 'passes no signal on'),
      ...(link.evidence ? [mark(link.evidence.at, link.evidence.value)] : []),
      ...imageMarks(inside),
    ],
    processes: processesOf(chain, link),
    help: `${behaviour.remedy ?? 'start the server directly'}${needsDelay ? '; add a preStop sleep with it, since the server will then stop at once' : ''}`,
  };
}

function takesTraffic({ workload, container }: Inside, inventory: Inventory): boolean {
  const services = workload ? inventory.servicesOf(workload) : [];
  return (
    workload !== undefined &&
    services.length > 0 &&
    containersBehind(services, workload.pod).some((each) => each === container)
  );
}

function consequenceOf({ type }: Failure, chain: Chain, { workload }: Inside): string {
  const isNamed =
    chain.links.at(-1)?.launch !== chain.end && /\w/.test(chain.end.argv[0]?.value ?? '');
  const program = isNamed ? spell(chain.end.argv.slice(0, 1)) : 'its server';
  const signal = chain.signal ? `SIG${chain.signal.value}` : 'the stop signal';
  const grace = workload?.pod.graceSeconds;
  if (type === 'ignored')
    return `${program} never gets ${signal}, and is killed ${grace === undefined ? 'at the end of the grace period' : `after ${grace} s`}`;
  if (type === 'untold') return `${program} is killed without ever getting ${signal}`;
  return `${program} is killed just after ${signal}, before it can finish`;
}
