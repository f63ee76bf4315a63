import { posix } from 'node:path';
import { getOrCreate } from '../../base/collections.ts';
import { Unseen } from '../../base/unseen.ts';
import type { Image } from '../../container/image.ts';
import type { Launch } from '../../container/launch.ts';
import { isKnown } from '../../container/text.ts';
import type { ServerFacts } from '../server.ts';
import { parserFor } from '../syntax/parser.ts';
import { unlessNestedTooDeeply } from '../unseen-source.ts';
import type { Application } from './application.ts';
import { Code } from './code.ts';
import { Configuration } from './configuration.ts';
import { handlerOfConsoleProgram } from './console-program.ts';
import { Durations } from './durations.ts';
import { pathsOfAssembly, projectOf } from './find-project.ts';
import { hostIn } from './host.ts';
import { factsOfHostedProgram } from './hosted-program.ts';
import { type Project, targetVersionOf } from './project.ts';
import { sourceFilesOf } from './source-files.ts';

const codeByProject = new WeakMap<Project, Code>();

/** Reads what a .NET program does when it gets a stop signal, such as "TERM". */
export async function readDotnet(
  launch: Launch,
  image: Image,
  signal: string,
): Promise<ServerFacts | Unseen> {
  const paths = pathsOfAssembly(launch);
  const name = posix.basename(paths[0] ?? '');
  if (name === '' || !isKnown(name))
    return new Unseen('set-at-run-time', 'what dotnet runs could not be told');
  const project = projectOf(paths, launch.files, image);
  if (!project) return new Unseen('unreadable', `the project of ${name} was not found`);
  if (!project.path.endsWith('.csproj'))
    return new Unseen('not-understood', `${name} is not written in C#`);

  const code = await codeOf(project);
  const configuration = new Configuration(launch, project);
  const ofImage = /^(\d+)\./.exec(launch.environment.get('DOTNET_VERSION')?.value ?? '')?.[1];
  return unlessNestedTooDeeply(name, () => {
    const entry = code.entryPoint();
    if (entry.length === 0)
      return new Unseen('unreadable', `the entry point of ${name} was not found`);
    return factsOf({
      project,
      code,
      reached: code.reachedFrom(entry),
      configuration,
      durations: new Durations(code, configuration),
      version: targetVersionOf(project) ?? (ofImage === undefined ? undefined : Number(ofImage)),
      signal,
    });
  });
}

export async function codeOf(project: Project): Promise<Code> {
  const parse = await parserFor('c-sharp');
  return getOrCreate(codeByProject, project, () => new Code(sourceFilesOf(project), parse));
}

function factsOf(application: Application): ServerFacts | Unseen {
  const { code, reached } = application;
  const host = hostIn(reached, code);
  if (host instanceof Unseen) return host;
  if (host) return code.files.unseen ?? factsOfHostedProgram(application, host);
  // A host may be built further from the entry point than calls are followed.
  if (
    ['WebApplication', 'IHost', 'IHostBuilder', 'CreateDefaultBuilder'].some(
      (name) => code.uses(name).length > 0,
    )
  )
    return new Unseen('not-understood', 'where its .NET host is built could not be told');
  const handler = handlerOfConsoleProgram(application);
  return handler instanceof Unseen ? handler : { shutdown: { handler }, pools: [] };
}
