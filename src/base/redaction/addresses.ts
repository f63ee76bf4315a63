import { Mask, type Piece, showPiece, slicePiece } from './mask.ts';

const LOCAL_HOST = /^(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(:|$)/;

/**
 * Shows a URL's scheme and host, and never its user or its query. The path of a webhook is a
 * credential, so a path is shown only on the pod's own host, or where the caller needs it.
 */
export function showAddress(mask: Mask, url: Piece, needsPath = false): void {
  const scheme = /^(?:[\w+.-]+::)?[\w+.-]+:\/\//.exec(url.text)?.[0] ?? '';
  showPiece(mask, url, scheme.length);
  // A password may hold any character, so the user's part goes on to the last @.
  const userEnd = url.text.lastIndexOf('@');
  const rest = slicePiece(url, userEnd === -1 ? scheme.length : userEnd);
  const [, lead = '', host = '', path = ''] =
    /^(@?)([^/?#;\s]*)([^?#;\s]*\??)/.exec(rest.text) ?? [];
  // That @ may also be in the query, and then what follows it is no host.
  if (/[?#]/.test(url.text.slice(0, userEnd + 1))) return;
  const pathLength = needsPath || LOCAL_HOST.test(host) ? path.length : Math.min(1, path.length);
  showPiece(mask, rest, lead.length + host.length + pathLength);
}

/** Returns the address of a repository, or a request's path, without its user and its query. */
export function redactAddress(text: string): string {
  const mask = new Mask(text);
  showAddress(mask, { text, start: 0 }, true);
  return mask.render({ start: 0, end: text.length });
}
