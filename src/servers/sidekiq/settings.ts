import { unreadable, Unseen } from '../../base/unseen.ts';
import { resolvePath } from '../../container/files.ts';
import type { Image } from '../../container/image.ts';
import type { Launch } from '../../container/launch.ts';
import { optionValues } from '../../container/options.ts';
import { isKnown, linesOf, placeOfLine, UNKNOWN, type Word } from '../../container/text.ts';
import { ERB_ENTRY, expanded } from '../ruby/erb.ts';
import { hasApplication } from '../ruby/gems.ts';
import { unreadableFile } from '../unseen-source.ts';

/** Returns the timeout in sidekiq.yml, where the section of the environment goes before the top. */
export async function timeoutInFile(
  launch: Launch,
  image: Image,
): Promise<Word | Unseen | undefined> {
  const { argv, files, folder, environment } = launch;
  const required = optionValues(argv, '-r', '--require').at(-1)?.value ?? '.';
  const root = required.endsWith('.rb') ? '.' : required;
  const name =
    optionValues(argv, '-C', '--config').at(-1)?.value ??
    [`${root}/config/sidekiq.yml`, `${root}/config/sidekiq.yml.erb`].find((each) =>
      files.has(resolvePath(folder, each)),
    );
  if (name === undefined)
    return hasApplication(launch, image) ? undefined : unreadable('config/sidekiq.yml');
  const text = files.read(resolvePath(folder, name));
  if (!text) return unreadableFile(name);

  const timeouts = new Map<string, Word>();
  let section = '';
  let openBlocks = 0;
  for (const line of linesOf(text)) {
    if (/<%-?\s*(if|unless|case)\b|\bdo\b[^%]*-?%>/.test(line.content)) openBlocks++;
    if (/<%-?\s*end\b/.test(line.content)) openBlocks--;
    const [, indent, key = '', value = ''] = ERB_ENTRY.exec(line.content) ?? [];
    if (indent === '') section = key;
    if (key === 'timeout')
      timeouts.set(indent ? section : '', {
        value: openBlocks > 0 ? UNKNOWN : value,
        at: placeOfLine(line),
      });
    // A merge key such as `<<: *default` brings in the section with that anchor, usually its name.
    const merged = key === '<<' ? timeouts.get(value.slice(1)) : undefined;
    if (merged && !timeouts.has(section)) timeouts.set(section, merged);
  }
  const rackEnv =
    optionValues(argv, '-e', '--environment').at(-1)?.value ??
    ['APP_ENV', 'RAILS_ENV', 'RACK_ENV']
      .map((each) => environment.get(each)?.value)
      .find(Boolean) ??
    (environment.isOpen ? UNKNOWN : 'development');
  const written = timeouts.get(rackEnv) ?? timeouts.get('');
  if (!isKnown(rackEnv) && [...timeouts.keys()].some(Boolean))
    return { value: UNKNOWN, at: launch.at };
  return written && { ...written, value: await expanded(written, launch) };
}
