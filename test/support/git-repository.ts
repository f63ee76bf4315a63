import { execFileSync, spawnSync } from 'node:child_process';
import { devNull } from 'node:os';
import { project, write } from './project.ts';

export const hasGit = spawnSync('git', ['--version']).status === 0;

export function git(cwd: string, ...args: string[]) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  return execFileSync('git', [...identity, ...args], { cwd, env, encoding: 'utf8' });
}

/** A repository with one commit on main, and then changes in its work tree. */
export function repository(
  committed: Record<string, string>,
  changed: Record<string, string> = {},
) {
  const root = project(committed);
  git(root, 'init', '--quiet', '--initial-branch=main');
  git(root, 'add', '.');
  git(root, 'commit', '--quiet', '--message=First');
  write(root, changed);
  return root;
}
