import {
  type BuildCommand,
  type Files,
  pathIn,
  resolvePath,
  type Trace,
} from '../../container/files.ts';
import type { Image } from '../../container/image.ts';
import { parseIni } from '../../container/ini.ts';
import { argumentsOf, type Launch, programOf } from '../../container/launch.ts';
import { pathsOfLaunch } from '../../container/shell/paths.ts';
import { originsOf } from '../origins.ts';

const INSTALLER = /^(pip[\d.]*|python[\d.]*|uv|poetry|pdm|pipenv|hatch|flit)$/;
const MANIFESTS = ['pyproject.toml', 'setup.cfg', 'setup.py'];
const SCRIPTS_SECTION = /^(project\.scripts|tool\.poetry\.scripts|options\.entry_points)$/;

/** Returns the folders of the user's projects that may be installed, here or in a stage that was copied. */
export function projectsOf(launch: Launch, image: Image): Trace[] {
  const { files, folder } = launch;
  const stages = new Set<Files>().add(files);
  for (const path of pathsOfLaunch(launch))
    for (const origin of originsOf(files, path, image)) stages.add(origin.files);
  const candidates = [{ files, path: folder }];
  // The set grows while it is walked, since a wheel may have been built in yet another stage.
  for (const stage of stages) {
    for (const path of stage.commands.flatMap(pathsGivenTo)) {
      candidates.push({ files: stage, path });
      for (const origin of stage.traces(path)) stages.add(origin.files);
    }
  }
  const distinct = candidates.filter(
    (each, index) =>
      candidates.findIndex(
        ({ files: other, path }) => other === each.files && path === each.path,
      ) === index,
  );
  return [...distinct, ...distinct.flatMap(localDependenciesOf)].filter((each) =>
    MANIFESTS.some((name) => each.files.read(pathIn(each.path, name))),
  );
}

/** Returns the members of a workspace, and the dependencies that are given by their path. */
function localDependenciesOf({ files, path }: Trace): Trace[] {
  const read = (name: string) => files.read(pathIn(path, name))?.content ?? '';
  const manifest = read('pyproject.toml');
  const requirements = read('requirements.txt');
  if (manifest === '' && requirements === '') return [];
  const members = /^members\s*=\s*\[([^\]]*)/m.exec(manifest)?.[1] ?? '';
  return [
    ...members.matchAll(/["']([^"']+)["']/g),
    ...manifest.matchAll(/\bpath\s*=\s*["']([^"']+)/g),
    ...requirements.matchAll(/^(?:-e +)?(\.[\w./-]*)/gm),
  ]
    .flatMap(([, written = '']) => files.glob(resolvePath(path, written)))
    .map((folder) => ({ files, path: folder }));
}

function pathsGivenTo(command: BuildCommand): string[] {
  if (!INSTALLER.test(programOf(command))) return [];
  const paths = argumentsOf(command).filter((word) => /^[./]|\.whl$/.test(word));
  return ['.', ...paths].map((path) => resolvePath(command.folder, path.replace(/\[.*/, '')));
}

/** Returns the function that a project's own command calls, written as "module:function". */
export function consoleScriptOf(launch: Launch, image: Image): string | undefined {
  const name = programOf(launch);
  return projectsOf(launch, image)
    .flatMap(({ files, path }) =>
      ['pyproject.toml', 'setup.cfg'].flatMap((each) => files.read(pathIn(path, each)) ?? []),
    )
    .flatMap(parseIni)
    .filter(({ section, key }) => SCRIPTS_SECTION.test(section) && key.replaceAll('"', '') === name)
    .map(({ value }) => /^["']?([\w.]+:[\w.]+)/.exec(value)?.[1])
    .find(Boolean);
}
