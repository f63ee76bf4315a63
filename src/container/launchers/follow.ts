import { posix } from 'node:path';
import { Unseen } from '../../base/unseen.ts';
import type { System } from '../image.ts';
import { type KnownServer, serverNamed } from '../known-server.ts';
import { argumentsOf, type Launch, programOf } from '../launch.ts';
import { startsACommand } from '../program-names.ts';
import { isUtility } from '../shell/children.ts';
import { textOfProgram } from '../shell/scripts.ts';
import { isKnown, type Word } from '../text.ts';
import { type Chain, type Launcher, notFollowed, type Step } from './chain.ts';
import { throughInit } from './inits.ts';
import { throughPackageManager } from './package-managers.ts';
import { throughPythonRunner } from './python-runners.ts';
import { throughShell } from './shell.ts';
import { throughSupervisord } from './supervisord.ts';
import { throughThruster } from './thruster.ts';
import { throughWrapper } from './wrappers.ts';

const MOST_STEPS = 200;
const MOST_LINKS = 12;

/** Launchers whose behaviour we do not model, and names that are surely scripts. */
const NOT_FOLLOWED =
  /\.(ba)?sh$|entrypoint|^(su|sudo|runuser|pm2.*|nodemon|(ts-)?node-dev|tsnd|babel-node|forever|concurrently|run-[ps]|npm-run-all|turbo|nx|lerna|foreman|honcho|runsvdir|s6-svscan|init|my_init|make|service|nest|[zk]sh|fish|mvnw?|gradlew?)$/;

const LAUNCHERS: readonly Launcher[] = [
  throughWrapper,
  throughInit,
  throughShell,
  throughPackageManager,
  throughPythonRunner,
  throughSupervisord,
  throughThruster,
];

/** Returns every chain from a container's first process to a program that does its work. */
export function followChains(start: Launch, signal: Word | undefined, system: System): Chain[] {
  let steps = 0;
  function follow(chain: Chain): Chain[] {
    const next =
      ++steps > MOST_STEPS || chain.links.length > MOST_LINKS
        ? new Unseen('not-understood', 'its scripts go on starting each other')
        : stepsFrom(chain, system);
    if (next === undefined) return [chain];
    if (next instanceof Unseen) return [{ ...chain, unseen: next }];
    return next.flatMap((step) => follow(extended(chain, step)));
  }
  return follow({ links: [], end: start, signal });
}

function extended(chain: Chain, step: Step): Chain {
  return {
    links: step.link ? [...chain.links, step.link] : chain.links,
    end: step.end,
    signal: 'signal' in step ? step.signal : chain.signal,
    unseen: step.unseen,
    isAlternative: chain.isAlternative || step.isAlternative,
    isIncidental: chain.isIncidental || step.isIncidental,
    earlier: step.earlier ?? chain.earlier,
    entered: step.entered ?? chain.entered,
  };
}

function stepsFrom(chain: Chain, system: System): ReturnType<Launcher> {
  if (chain.unseen !== undefined) return chain.unseen;
  const program = programOf(chain.end);
  if (!isKnown(program))
    return new Unseen('set-at-run-time', 'its command is only decided when it runs');
  for (const launcher of LAUNCHERS) {
    const steps = launcher(chain, system);
    if (steps !== undefined) return steps;
  }
  const isLauncher =
    NOT_FOLLOWED.test(program) || isUnreadScript(chain.end) || isGivenACommand(chain.end);
  return isLauncher ? notFollowed(program) : undefined;
}

/** A file that we do not have counts as a compiled server, unless its path suggests a script. */
function isUnreadScript(launch: Launch): boolean {
  const path = launch.argv[0]?.value ?? '';
  return /(^|\/)scripts\/|\/(start(up)?|run|launch|boot)$/.test(path) && !textOfProgram(launch);
}

/** Whether the arguments hold a command, as in `dockerize -wait tcp://db:5432 node server.js`. */
function isGivenACommand(launch: Launch): boolean {
  const { servers } = launch;
  if (startsACommand(programOf(launch), servers) || isUtility(launch)) return false;
  const args = argumentsOf(launch);
  return args.some(
    (arg, index) =>
      startsACommand(arg.includes('bin/') ? arg.replace(/^\S*\/s?bin\//, '') : arg, servers) &&
      !isValueOfFlag(args[index - 1], arg, args[index + 1], servers),
  );
}

/**
 * Whether `arg` is a flag's value, as in `--user nginx` and `python -m gunicorn`, rather than a
 * command, as in `xvfb-run -a node server.js` and `run -q sh -c …`.
 */
function isValueOfFlag(
  before: string | undefined,
  arg: string,
  after: string | undefined,
  servers: readonly KnownServer[],
): boolean {
  if (before === '-m') return true;
  const hasOwnArguments = after !== undefined && /^(-[cg]$|[^-])/.test(after);
  // A flag may well name a user, a role or a shell to use.
  const mayBeValue =
    arg.endsWith('sh') || serverNamed(posix.basename(arg), servers)?.isAlsoFlagValue === true;
  return /^-+\w/.test(before ?? '') && mayBeValue && !hasOwnArguments;
}
