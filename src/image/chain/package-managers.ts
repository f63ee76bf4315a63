import { posix } from 'node:path';
import { resolvePath } from '../files.ts';
import type { Argument, System } from '../image.ts';
import { nearestJson, type NearestFile } from '../json-file.ts';
import { npmSetting } from '../npm-settings.ts';
import { afterOptions, optionValues } from '../options.ts';
import { type Launch, programOf } from '../shell/state.ts';
import { spell, type Word } from '../text.ts';
import type { Behaviour, Launcher, Link } from './chain.ts';

const START_DIRECTLY = 'start the server directly, as in CMD ["node", "server.js"]';
const TAKES_VALUE =
  /^(--(prefix|cwd|dir|loglevel|script-shell|cache|userconfig|workspace|filter)|-[CwF])$/;

/** npm, npx, yarn, pnpm and `node --run`, which all hand a script to a shell. */
export const throughPackageManager: Launcher = ({ end }, system) => {
  const program = programOf(end);
  const args = end.argv.slice(1);
  const isNodeRun = program === 'node' && optionValues(args.slice(0, 2), '--run').length > 0;
  if (!isNodeRun && !/^(npm|npx|yarn|pnpm)$/.test(program)) return undefined;

  const chosen = optionValues(args, '--prefix', '--cwd', '--dir', '-C').at(-1)?.value ?? '.';
  const project = nearestJson(end.files, resolvePath(end.folder, chosen), 'package.json');
  const link: Link = {
    title: spell([{ value: program, at: end.at }, ...args]),
    at: end.at,
    kind: /^np[mx]$/.test(program) ? 'npm' : 'other',
    launch: end,
    behaviours: behavioursOf(program, project, system),
  };
  const script = scriptOf(program, isNodeRun ? optionValues(args, '--run') : args, project, end);
  if (!script) return [{ link, end, unseen: `the script that ${link.title} runs was not found` }];
  const shell = (program === 'yarn' || isNodeRun ? undefined : npmSetting('script-shell', end)) ?? {
    value: 'sh',
    at: script.at,
  };
  const argv = [shell, { value: '-c', at: script.at }, script];
  return [{ link, end: { ...end, argv, at: script.at, folder: project?.folder ?? end.folder } }];
};

function scriptOf(
  program: string,
  args: readonly Argument[],
  project: NearestFile | undefined,
  launch: Launch,
): Word | undefined {
  const [verb, ...afterVerb] = afterOptions(args, TAKES_VALUE);
  const quoted = (words: readonly Word[]) => words.map(({ value }) => ` '${value}'`).join('');
  if (program === 'npx' || verb?.value === 'exec') {
    const command = verb && program === 'npx' ? [verb, ...afterVerb] : afterOptions(afterVerb);
    return { value: quoted(command), at: launch.at };
  }
  const [name, ...rest] = /^run(-script)?$/.test(verb?.value ?? '')
    ? afterOptions(afterVerb, TAKES_VALUE)
    : [verb, ...afterVerb];
  const isInWorkspace = args.some(({ value }) =>
    /^(--workspace|--filter|-w$|-F$|workspace$)/.test(value),
  );
  const script = name && !isInWorkspace ? project?.json.word('scripts', name.value) : undefined;
  const dashes = rest.findIndex((word) => word?.value === '--');
  const extra = dashes === -1 ? [] : rest.slice(dashes + 1).flatMap((word) => word ?? []);
  if (script) return { value: `${script.value}${quoted(extra)}`, at: script.at };
  const hasDefault =
    project &&
    name?.value === 'start' &&
    !isInWorkspace &&
    launch.files.has(posix.join(project.folder, 'server.js'));
  return hasDefault ? { value: 'node server.js', at: launch.at } : undefined;
}

function behavioursOf(
  program: string,
  project: NearestFile | undefined,
  { npm }: System,
): Behaviour[] {
  const failing = (relay: Behaviour['relay'], reason: string) => ({
    relay,
    reason,
    remedy: START_DIRECTLY,
  });
  if (program === 'pnpm') return [{ relay: 'group' }];
  if (program === 'node') return [failing('none', 'node --run passes no signal on')];
  if (program === 'yarn') {
    const isModern = /^yarn@[2-9]/.test(project?.json.word('packageManager')?.value ?? '');
    return [
      isModern
        ? { relay: 'unknown' }
        : failing('leaves', 'yarn 1 exits without waiting for its script'),
    ];
  }
  return npm.current.map(({ relay, version }) => ({
    ...failing(
      relay,
      `npm ${version} ${relay === 'none' ? 'passes no signal on' : 'exits without waiting for its script'}`,
    ),
    condition: npm.current.length > 1 ? `npm is ${version}` : undefined,
  }));
}
