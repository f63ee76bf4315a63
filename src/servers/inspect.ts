import type { Locatable } from '../base/source-file.ts';
import { Unseen } from '../base/unseen.ts';
import type { Environment } from '../container/environment.ts';
import type { Files } from '../container/files.ts';
import type { Argument, Image } from '../container/image.ts';
import { serverNamed, type StockFiles } from '../container/known-server.ts';
import { argumentsOf, type Launch, programOf } from '../container/launch.ts';
import type { Chain } from '../container/launchers/chain.ts';
import { followChains } from '../container/launchers/follow.ts';
import { startsACommand } from '../container/program-names.ts';
import { interpret } from '../container/shell/interpret.ts';
import { interpreterOf, shellCallOf, startOf, textOfProgram } from '../container/shell/scripts.ts';
import { withStock } from '../container/stock-files.ts';
import { withRedactionsUnknown } from '../container/text.ts';
import { withHome } from '../container/users.ts';
import type { ContainerContents, Program } from './program.ts';
import { SERVER_READERS } from './registry.ts';
import type { ServerReader } from './server.ts';

const UNKNOWN_ENTRYPOINT = new Unseen('unreadable', 'its entrypoint is not known');

/** Every program of every container is asked about, and few readers have these optional members. */
const readersWith = (member: keyof ServerReader) =>
  SERVER_READERS.filter((reader) => member in reader);
const CLAIMING = readersWith('claims');
const RECOGNISING = readersWith('recognises');
const PRESUMING = readersWith('presumedFiles');

/** Follows an image from its first process to its servers, and reads them. */
export async function inspectImage(given: Image, at: Locatable): Promise<ContainerContents> {
  const presumed = given.system.isKnown ? [] : presumedServersIn(given.files);
  const files = presumed.reduce((all, { stock }) => withStock(all, stock, at), given.files);
  const image = files === given.files ? given : { ...given, files };
  const { folder, servers, stopSignal, system, replaceable = [] } = image;
  const context = { files, folder, servers, environment: withHome(image) };
  const argv = commandLineOf(image);
  const [first] = argv;
  const chainsWith = (environment: Environment) =>
    first
      ? followChains(
          { argv, at: first.at, environment, folder, files, servers },
          stopSignal,
          system,
        )
      : [];
  const chains = chainsWith(context.environment);

  const programs: Program[] = [];
  const unseen = first ? chains.flatMap((chain) => chain.unseen ?? []) : [UNKNOWN_ENTRYPOINT];
  const add = async (reader: ServerReader | undefined, launch: Launch, chain?: Chain) => {
    const read = await reader?.read(launch, image, chain?.signal?.value ?? 'TERM');
    if (read instanceof Unseen) unseen.push(read);
    programs.push({ chain, reader, facts: read instanceof Unseen ? undefined : read });
  };
  for (const chain of chains)
    await add(chain.unseen ? undefined : readerOf(chain.end, image), chain.end, chain);
  for (const { reader } of unseen.length > 0 ? presumed : []) {
    if (!programs.some((program) => program.reader === reader))
      await add(reader, { ...context, argv: [{ value: reader.name, at }], at });
  }
  unseen.push(...chains.flatMap(unknownRelaysIn));
  if (image.unseen) unseen.unshift(image.unseen);

  return {
    image,
    programs,
    unseen:
      unseen.length > 1 ? [...new Map(unseen.map((each) => [each.reason, each])).values()] : unseen,
    chainsIfReplaced: () =>
      replaceable.length > 0 ? chainsWith(context.environment.withUnknown(replaceable)) : [],
    commandsIn(written) {
      const words = written.map((word) => ({ ...word, value: withRedactionsUnknown(word.value) }));
      const launch = { ...context, argv: words, at: words[0]?.at ?? at };
      const call = shellCallOf(launch);
      const started = call?.script ? interpret(call.script, startOf(launch, call)).commands : [];
      return [launch, ...started];
    },
  };
}

function presumedServersIn(files: Files): { reader: ServerReader; stock: StockFiles }[] {
  return PRESUMING.flatMap((reader) => {
    const stock = reader.presumedFiles?.(files);
    return stock ? { reader, stock } : [];
  });
}

/** Reports each launcher that we could follow, but that may or may not pass the signal on. */
function unknownRelaysIn({ links }: Chain): Unseen[] {
  return links
    .filter(({ behaviours }) => behaviours.some(({ relay }) => relay === 'unknown'))
    .map(
      ({ title }) =>
        new Unseen('not-understood', `what ${title} does with the stop signal could not be told`),
    );
}

const INIT_OR_RUNTIME = /^(tini|dumb-init|java|python[\d.]*|dotnet|bundle)$/;

/**
 * An unknown entrypoint is assumed to run the command, but only if that is clearly a whole command
 * and not just arguments.
 */
function commandLineOf(image: Image): readonly Argument[] {
  const { entrypoint, command = [] } = image;
  // `ENTRYPOINT [""]` is a way of writing that there is none.
  if (entrypoint) return entrypoint[0]?.value === '' ? command : [...entrypoint, ...command];
  const [first] = command;
  const script = first && textOfProgram({ ...image, argv: command, at: first.at });
  const program = programOf({ argv: command });
  const isWhole =
    startsACommand(program, image.servers) ||
    INIT_OR_RUNTIME.test(program) ||
    script?.text.content.startsWith('#!');
  return isWhole ? command : [];
}

function readerOf(launch: Launch, image: Image): ServerReader | undefined {
  const program = programOf(launch);
  const script = textOfProgram(launch);
  const module = !script && program.startsWith('python') ? moduleRunBy(launch) : undefined;
  const name = script ? interpreterOf(script.text) : program;
  return (
    CLAIMING.find((reader) => reader.claims?.(launch)) ??
    (module === undefined ? undefined : serverNamed(module, SERVER_READERS)) ??
    serverNamed(name, SERVER_READERS) ??
    RECOGNISING.find((reader) => reader.recognises?.(launch, image))
  );
}

/** Returns the module of `python -m`, which may follow other options of the interpreter. */
function moduleRunBy(launch: Launch): string | undefined {
  return /^(?:-[WX] \S+ |-\S+ )*?-[A-Za-z]*?m ?([\w.]+)/.exec(argumentsOf(launch).join(' '))?.[1];
}
