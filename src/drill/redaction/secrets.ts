import { unescape } from 'node:querystring';
import { REDACTED } from '../../base/placeholder.ts';
import type { Variables } from '../inputs/env-file.ts';
import { isCredential } from './credentials.ts';

/** A shorter value, such as "true" or a port, occurs in any output by chance. */
const SHORTEST_SECRET = 8;
/** A value that is known for a credential is hidden even at that risk. */
const SHORTEST_CREDENTIAL = 4;

/** Returns the texts that must not be shown if the service prints them, longest first. */
export function secretsAmong(variables: Variables): string[] {
  const secrets = Object.entries(variables).flatMap(([name, value = '']) => {
    const lines = value.split('\n');
    // A driver takes its address apart, and may print the password alone.
    const password = /:\/\/[^/:@]*:(.+)@/.exec(value)?.[1] ?? '';
    const credentials = [password, unescape(password), ...(isCredential(name) ? lines : [])];
    return [
      ...lines.filter(({ length }) => length >= SHORTEST_SECRET),
      ...credentials.filter(
        (each) => each.length >= SHORTEST_CREDENTIAL && !/^(true|false)$/i.test(each),
      ),
    ];
  });
  return [...new Set(secrets.flatMap(spellingsOf))]
    .filter((secret) => !REDACTED.includes(secret))
    .toSorted((a, b) => b.length - a.length);
}

/** Returns a text as it stands in a plain log, in one of JSON, and in a URL. */
function spellingsOf(text: string): string[] {
  return [text, JSON.stringify(text).slice(1, -1), encodeURIComponent(text)];
}
