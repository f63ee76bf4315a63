import { mountsOf } from '../../../container/overlay.ts';
import { linesOf, placeOfLine, type Text, type Word } from '../../../container/text.ts';
import type { InspectedUnit } from '../../../inventory/containers.ts';
import type { Container } from '../../../kube/pods/container.ts';
import type { Pod } from '../../../kube/pods/pod.ts';
import { PGBOUNCER } from '../../../products/connection-limits.ts';
import { type DatabasePool, knownHost } from '../../../servers/connections.ts';
import { configuredImageOf } from '../../configured-image.ts';

/**
 * Returns the pool that a mounted pgbouncer.ini keeps to each database. Every user has a pool of their
 * own, and only one is counted.
 */
export function pgbouncerPoolsOf(
  container: Container,
  pod: Pod,
  unit: InspectedUnit,
): DatabasePool[] {
  const { files } = configuredImageOf(container, pod, unit);
  const [text] = mountsOf(container, pod).flatMap(
    ({ path }) =>
      files.read(path.endsWith(`/${PGBOUNCER.file}`) ? path : `${path}/${PGBOUNCER.file}`) ?? [],
  );
  // An included file, or a user's own limit, may override any number.
  if (!text || /^\s*(%include|\[users\])/m.test(text.content)) return [];
  const { pgbouncer: general, databases } = Object.fromEntries(sectionsOf(text));
  // A database's line may hold a password, so no report points at it.
  const at = container.field.get('name');
  return [...(databases?.values() ?? [])].flatMap(({ value }) => {
    const own = new Map(
      Array.from(value.matchAll(/(\w+)\s*=\s*'?([^\s']*)/g), ([, key, given = '']) => [
        key,
        { value: given, at },
      ]),
    );
    const numberOf = (word: Word | undefined, byDefault: number) => ({
      value: word ? Number(word.value) : byDefault,
      at: word?.at ?? at,
      isDefault: !word,
    });
    const size = numberOf(
      own.get('pool_size') ?? general?.get('default_pool_size'),
      PGBOUNCER.pool,
    );
    const reserve = numberOf(
      own.get('reserve_pool_size') ?? own.get('reserve_pool') ?? general?.get('reserve_pool_size'),
      0,
    );
    const bounds = [
      { ...size, value: size.value && size.value + reserve.value },
      numberOf(own.get('max_db_connections') ?? general?.get('max_db_connections'), 0),
      numberOf(general?.get('max_user_connections'), 0),
      numberOf(general?.get('max_client_conn'), PGBOUNCER.clients),
    ].filter((bound) => bound.value !== 0);
    const host = knownHost(own.get('host')?.value);
    if (host === undefined || !bounds.every((bound) => Number.isInteger(bound.value))) return [];
    return {
      at,
      engine: 'postgresql',
      host,
      size: bounds.toSorted((a, b) => a.value - b.value)[0],
    };
  });
}

function sectionsOf(text: Text): Map<string, Map<string, Word>> {
  const sections = new Map<string, Map<string, Word>>();
  let section = new Map<string, Word>();
  for (const line of linesOf(text)) {
    const content = line.content.trim();
    const heading = /^\[(\w+)\]$/.exec(content)?.[1];
    if (heading)
      sections.set(heading, (section = sections.get(heading) ?? new Map<string, Word>()));
    const [, key, value = ''] = /^([^;#=\s]+)\s*=\s*(.*)/.exec(content) ?? [];
    if (key) section.set(key, { value, at: placeOfLine(line) });
  }
  return sections;
}
