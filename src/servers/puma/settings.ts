import { Unseen } from '../../base/unseen.ts';
import { resolvePath } from '../../container/files.ts';
import type { Launch } from '../../container/launch.ts';
import { isKnown, UNKNOWN, type Word } from '../../container/text.ts';
import { argumentsIn, callsOf, receiverOf } from '../ruby/calls.ts';
import { rubyFile } from '../ruby/sources.ts';
import { RubyValues } from '../ruby/values.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';

/** puma's settings file, which is Ruby that calls a method for each setting. */
export class PumaFile {
  constructor(
    readonly root: SyntaxNode | undefined,
    readonly values: RubyValues,
  ) {}

  /** Returns the value of each call of a setting. It is UNKNOWN if the call may not run. */
  all(name: string): Word[] {
    const calls = this.root ? callsOf(this.root, new RegExp(`^${name}$`)) : [];
    return calls.flatMap((call) => {
      const args = argumentsIn(call);
      // `threads` takes the maximum last, and `port` takes a host after the port.
      const argument = name === 'threads' ? args.at(-1) : args[0];
      const isReached = this.values.isReached(call);
      if (!argument || receiverOf(call) !== '' || isReached === false) return [];
      return { value: isReached ? this.values.wordOf(argument).value : UNKNOWN, at: call.at };
    });
  }

  last(name: string): Word | undefined {
    return this.all(name).at(-1);
  }

  isOff(name: string): boolean {
    return this.last(name)?.value === 'false';
  }
}

/**
 * @param given The value of `--config`.
 * @param rackEnv The name of the environment, such as "production", which may have a file of its own.
 */
export async function pumaFileOf(
  launch: Launch,
  given: string | undefined,
  rackEnv: string,
): Promise<PumaFile | Unseen> {
  const { files, folder, environment } = launch;
  const pathOf = (name: string) => resolvePath(folder, name);
  if (given === undefined && !isKnown(rackEnv) && files.list(pathOf('config/puma')).length > 0)
    return new Unseen('set-at-run-time', "puma's settings file is only decided when it runs");
  const name =
    given ??
    [`config/puma/${rackEnv}.rb`, 'config/puma.rb'].find((each) => files.has(pathOf(each)));
  const root =
    name === undefined || name === '-' ? undefined : await rubyFile(launch, pathOf(name));
  if (root instanceof Unseen) return root;
  const includes = root ? callsOf(root, /^(load|_load_from|(instance_)?eval)$/) : [];
  if (includes.some((call) => receiverOf(call) === ''))
    return new Unseen('not-understood', "puma's settings load another file");
  return new PumaFile(root, new RubyValues(environment));
}
