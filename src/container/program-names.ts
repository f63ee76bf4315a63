import { type KnownServer, serverNamed } from './known-server.ts';

export function isShell(program: string): boolean {
  return /^(ba|da|a)?sh$/.test(program);
}

/** Whether a program manages packages or processes, and so runs others. */
export function isManager(program: string): boolean {
  return /^(npm|npx|yarn|pnpm|supervisord)$/.test(program);
}

/** Whether a word names a shell, launcher or server, and so is seldom a mere argument. */
export function startsACommand(program: string, servers: readonly KnownServer[]): boolean {
  return isShell(program) || serverNamed(program, servers) !== undefined || isManager(program);
}
