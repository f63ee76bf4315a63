import { resolvePath } from '../../container/files.ts';
import type { Launch } from '../../container/launch.ts';
import { isKnown, linesOf, placeOfLine, type Text, type Word } from '../../container/text.ts';
import {
  chosenSize,
  databaseAddressIn,
  type DatabasePool,
  defaultSize,
  engineNamedIn,
  knownHost,
} from '../connections.ts';
import { ERB_ENTRY, expanded } from './erb.ts';

const DEFAULT_POOL_SIZE = 5;

/** Reads Active Record's pool from config/database.yml. Of several databases, that is the first one's. */
export async function databasePoolsOf(launch: Launch): Promise<DatabasePool[]> {
  const { files, folder, environment } = launch;
  const text = files.read(resolvePath(folder, 'config/database.yml'));
  if (!text) return [];
  const rackEnv = (environment.get('RAILS_ENV') ?? environment.get('RACK_ENV'))?.value;
  const section = sectionIn(text, rackEnv && isKnown(rackEnv) ? rackEnv : 'production');
  const setting = async (key: string) => {
    const word = section.get(key);
    return word && { ...word, value: await expanded(word, launch) };
  };
  const url = (await setting('url')) ?? environment.get('DATABASE_URL');
  const address = databaseAddressIn(url?.value ?? '');
  const adapter = await setting('adapter');
  const engine = address?.engine ?? engineNamedIn(adapter?.value.replace('trilogy', 'mysql') ?? '');
  const at = (adapter ?? url)?.at;
  if (!engine || !at) return [];
  // What the URL says goes before the file, and Rails 8.1 renamed `pool`.
  const given =
    url && address?.poolSize
      ? { ...url, value: String(address.poolSize) }
      : ((await setting('max_connections')) ?? (await setting('pool')));
  const host = url ? address?.host : (await setting('host'))?.value;
  return [
    {
      at,
      engine,
      host: host?.includes('<%') ? undefined : knownHost(host),
      size: given ? chosenSize(Number(given.value), given.at) : defaultSize(DEFAULT_POOL_SIZE, at),
    },
  ];
}

/** Returns the first value of each key in a top-level section, or else in the sections that it merges. */
function sectionIn(text: Text, name: string): ReadonlyMap<string, Word> {
  const sections = new Map<string, Map<string, Word>>();
  let own = new Map<string, Word>();
  for (const line of linesOf(text)) {
    const [, indent, key, value = ''] = ERB_ENTRY.exec(line.content) ?? [];
    if (key === undefined) continue;
    if (indent === '') {
      sections.set(key, (own = new Map()));
      if (value.startsWith('&')) sections.set(value.replace('&', '*'), own);
    } else if (!own.has(key)) own.set(key, { value, at: placeOfLine(line) });
  }
  const chain = new Set([sections.get(name)]);
  for (const section of chain) chain.add(sections.get(section?.get('<<')?.value ?? ''));
  return new Map([...chain].toReversed().flatMap((section) => [...(section ?? [])]));
}
