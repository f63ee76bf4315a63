import { posix } from 'node:path';
import { isKnown } from '../container/text.ts';

/**
 * Normalises an address in a pod to ":9000" for a port, or "/name" for a socket. Returns undefined
 * for another host or an unknown address.
 */
export function addressOf(written: string): string | undefined {
  const bare = written.replace(/^(?!unix)[a-z]+:\/\//, '');
  if (!/^(unix:|\/)|\.sock(et)?$/.test(bare)) {
    const port = LOCAL_PORT.exec(bare)?.[1];
    return port && `:${port}`;
  }
  // Containers may mount a shared folder at different paths, so only the name can be compared.
  const name = posix.basename(bare.replace(/^unix:/, '').replace(/:.*/s, ''));
  return isKnown(name) ? `/${name}` : undefined;
}

const LOCAL_PORT = /^(?:(?:localhost|127\.0\.0\.1|0\.0\.0\.0|0|\*|\[::1?\])?:)?(\d+)(?:[/,$]|$)/;

export function defaultPortOf(scheme: string | undefined): number {
  return scheme === 'https' ? 443 : 80;
}
