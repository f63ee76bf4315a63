import type { System } from '../image.ts';
import { type Launch, programOf } from '../shell/state.ts';
import { isKnown, type Word } from '../text.ts';
import type { Chain, Launcher } from './chain.ts';
import { throughPackageManager } from './package-managers.ts';
import { throughShell } from './shell.ts';
import { throughSupervisord } from './supervisord.ts';
import { throughWrapper } from './wrappers.ts';

const MOST_STEPS = 200;
const MOST_LINKS = 12;

/** Launchers with rules of their own, and names that are surely scripts. */
const NOT_FOLLOWED =
  /\.(ba)?sh$|entrypoint|^(su|sudo|runuser|pm2.*|nodemon|forever|concurrently|run-[ps]|npm-run-all|turbo|nx|lerna|foreman|honcho|runsvdir|s6-svscan|init|my_init|make|service)$/;

const LAUNCHERS: readonly Launcher[] = [
  throughWrapper,
  throughShell,
  throughPackageManager,
  throughSupervisord,
];

/** Every way from a container's first process to a program that does its work. */
export function followChains(start: Launch, signal: Word | undefined, system: System): Chain[] {
  let steps = 0;
  function follow(chain: Chain): Chain[] {
    const next =
      ++steps > MOST_STEPS || chain.links.length > MOST_LINKS
        ? 'its scripts go on starting each other'
        : stepsFrom(chain, system);
    if (next === undefined || typeof next === 'string') return [{ ...chain, unseen: next }];
    return next.flatMap(({ link, ...step }) =>
      follow({
        ...chain,
        ...step,
        links: link ? [...chain.links, link] : chain.links,
        isAlternative: chain.isAlternative || step.isAlternative,
        isIncidental: chain.isIncidental || step.isIncidental,
      }),
    );
  }
  return follow({ links: [], end: start, signal });
}

function stepsFrom(chain: Chain, system: System): ReturnType<Launcher> {
  if (chain.unseen !== undefined) return chain.unseen;
  const program = programOf(chain.end);
  if (!isKnown(program)) return 'its command is only decided when it runs';
  for (const launcher of LAUNCHERS) {
    const steps = launcher(chain, system);
    if (steps !== undefined) return steps;
  }
  return NOT_FOLLOWED.test(program) ? `${program} could not be followed` : undefined;
}
