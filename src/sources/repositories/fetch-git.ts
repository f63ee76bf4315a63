import { mkdirSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { confinedTo } from '../../base/git.ts';
import { statOf } from '../../base/paths.ts';
import { runProgram } from '../../base/program.ts';
import { Unseen } from '../../base/unseen.ts';
import { cacheEntry } from './cache-folder.ts';
import { keyOfRepository, moveIntoCache, withCacheWorkFolder } from './cache.ts';
import type { Command, Downloads } from './downloads.ts';
import { failureOf, NO_SUCH_VERSION } from './failures.ts';
import { GIT_PROTOCOLS, isCommit } from './fetchable.ts';
import { bestVersion } from './versions.ts';

const SETTINGS = [
  `core.hooksPath=${devNull}`,
  'core.fsmonitor=false',
  'core.sparseCheckout=false',
  'submodule.recurse=false',
  'maintenance.auto=false',
  'gc.auto=0',
];
const EVERY_REF = ['+refs/heads/*:refs/remotes/origin/*', '+refs/tags/*:refs/tags/*'];

interface Target {
  /** It may be abbreviated. */
  readonly commit: string;
  readonly ref?: string;
}

/**
 * Fetches one revision with the user's git, and returns its files' folder in the cache.
 * @param url One that `fetchableGitUrl` has returned.
 * @throws InputError
 */
export async function fetchRevision(
  url: string,
  revision: string,
  downloads: Downloads,
): Promise<string | Unseen> {
  const target = await targetOf(url, revision, downloads);
  if (target instanceof Unseen) return target;
  const entry = cacheEntry('git', keyOfRepository(url, target.commit));
  return downloads.once(entry, async () =>
    statOf(entry)
      ? entry
      : withCacheWorkFolder((scratch) => download(url, target, entry, scratch, downloads)),
  );
}

/** A revision is only compared with the server's list, so git is never handed its text, unless it is hexadecimal. */
async function targetOf(
  url: string,
  revision: string,
  downloads: Downloads,
): Promise<Target | Unseen> {
  if (isCommit(revision)) return { commit: revision.toLowerCase() };
  const args = listingArguments(url, revision);
  const listed = await downloads.once(`ls-remote ${args.join(' ')}`, () =>
    withCacheWorkFolder((scratch) =>
      downloads.run(url, git(['ls-remote', ...args], scratch, downloads)),
    ),
  );
  if (listed instanceof Unseen) return listed;

  // An annotated tag is listed twice. The second line has its commit, and replaces the first.
  const commits = new Map(
    [...listed.matchAll(/^([\da-f]{40})\t(HEAD|refs\/[^\s:*^]+)(?:\^\{\})?$/gm)].map(
      ([, commit = '', ref = '']) => [ref, commit],
    ),
  );
  const named = (ref: string) => {
    const commit = commits.get(ref);
    return commit === undefined ? undefined : { commit, ref };
  };
  const exact =
    named(revision) ?? named(`refs/heads/${revision}`) ?? named(`refs/tags/${revision}`);
  if (exact) return exact;
  if (/^[\da-f]{7,}$/i.test(revision)) return { commit: revision.toLowerCase() };
  const tags = [...commits.keys()].flatMap((ref) => /^refs\/tags\/(.*)/.exec(ref)?.[1] ?? []);
  return named(`refs/tags/${bestVersion(tags, revision) ?? ''}`) ?? NO_SUCH_VERSION;
}

/** The whole list of refs also has each pull request and can be very long, so only the part that is needed is asked for. */
function listingArguments(url: string, revision: string): string[] {
  if (/^refs\/(?!heads\/|tags\/)/.test(revision)) return ['--', url];
  return revision === 'HEAD' ? ['--', url, 'HEAD'] : ['--heads', '--tags', '--', url];
}

async function download(
  url: string,
  { commit, ref }: Target,
  entry: string,
  scratch: string,
  downloads: Downloads,
): Promise<string | Unseen> {
  const locally = (...words: string[]) => {
    const { args, ...options } = git(words, scratch, downloads);
    return runProgram('git', args, options);
  };
  const fetch = (flags: readonly string[], refs: readonly string[]) =>
    downloads.run(
      url,
      git(
        ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', ...flags, '--', url, ...refs],
        scratch,
        downloads,
      ),
    );

  // An empty .git folder marks the files as a repository, which our loaders never leave.
  mkdirSync(join(scratch, 'tree', '.git'), { recursive: true });
  const made = await locally('init', '--quiet', '--template=');
  if (made.type !== 'done') return failureOf('git', made, url);
  // These attributes override the fetched ones, which could name a filter, and so a program.
  mkdirSync(join(scratch, 'git', 'info'), { recursive: true });
  writeFileSync(join(scratch, 'git', 'info', 'attributes'), '* -filter\n');

  // Some servers give no shallow history, some no commit by its name, and none an abbreviated one.
  const shallow =
    ref || isCommit(commit) ? await fetch(['--depth=1'], [ref ?? commit]) : NO_SUCH_VERSION;
  if (shallow === downloads.tooSlow) return shallow;
  const fetched = shallow instanceof Unseen ? await fetch([], ref ? [ref] : EVERY_REF) : shallow;
  if (fetched instanceof Unseen) return fetched;

  const found = await locally('rev-parse', '--verify', `${commit}^{commit}`);
  if (found.type !== 'done') return NO_SUCH_VERSION;
  const written = await locally('read-tree', '--reset', '-u', found.output.trim());
  if (written.type !== 'done') return failureOf('git', written, url);
  moveIntoCache(join(scratch, 'tree'), entry);
  return entry;
}

function git(args: readonly string[], scratch: string, { seconds }: Downloads): Command {
  return {
    program: 'git',
    args: [...SETTINGS.flatMap((each) => ['-c', each]), ...args],
    cwd: scratch,
    env: {
      ...confinedTo(join(scratch, 'tree')),
      GIT_DIR: join(scratch, 'git'),
      GIT_OBJECT_DIRECTORY: undefined,
      GIT_ALLOW_PROTOCOL: GIT_PROTOCOLS.join(':'),
      // Neither git, its credential manager nor ssh may ask anything.
      GIT_TERMINAL_PROMPT: '0',
      GIT_ASKPASS: '',
      GCM_INTERACTIVE: 'never',
      SSH_ASKPASS: 'false',
      SSH_ASKPASS_REQUIRE: 'force',
      // git's helper for HTTP outlives a git that we stop, and with these it gives up soon after.
      GIT_HTTP_LOW_SPEED_LIMIT: '1',
      GIT_HTTP_LOW_SPEED_TIME: String(seconds + 1),
      // The cause of a failure is told from git's English wording.
      LC_ALL: 'C',
    },
  };
}
