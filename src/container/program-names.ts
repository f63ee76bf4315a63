import { type KnownServer, serverNamed } from './known-server.ts';

// The names under which the programs that we know are installed.

export function isShell(program: string): boolean {
  return /^(ba|da|a)?sh$/.test(program);
}

/** A shell, a launcher or a server: the first word of a command, and seldom a mere argument. */
export function startsACommand(program: string, servers: readonly KnownServer[]): boolean {
  return (
    isShell(program) ||
    serverNamed(program, servers) !== undefined ||
    /^(npm|npx|yarn|pnpm|supervisord)$/.test(program)
  );
}
