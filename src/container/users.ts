import type { Environment } from './environment.ts';
import type { Image } from './image.ts';
import type { Word } from './text.ts';

/** Returns the user without the group, such as "node" for "node:staff". */
export function accountOf(user: Word): string {
  return user.value.replace(/:.*/, '');
}

export function isRoot(user: Word): boolean {
  return /^(root|0)$/.test(accountOf(user));
}

/** Sets HOME as the container runtime does: from the image's accounts, or else to /. */
export function withHome({ environment, user, system }: Image): Environment {
  if (!user || environment.get('HOME')) return environment;
  const home = isRoot(user) ? '/root' : (system.homes.get(accountOf(user)) ?? '/');
  return environment.with([['HOME', { value: home, at: user.at }]]);
}
