import { posix } from 'node:path';
import { getOrCreate } from '../../base/collections.ts';
import { type Files, foldersUpFrom, resolvePath } from '../../container/files.ts';
import { type Text, UNKNOWN } from '../../container/text.ts';
import { parseXml, type XmlElement } from '../../container/xml.ts';

/** An MSBuild project, with what it inherits. Conditions are not evaluated. */
export interface Project {
  readonly files: Files;
  readonly path: string;
  /** Its properties by their names in lower case. One that is set under a condition is UNKNOWN. */
  readonly properties: ReadonlyMap<string, string>;
  /** The projects that it refers to. */
  readonly references: readonly string[];
  readonly packages: readonly string[];
  /** Patterns of source files that it adds to those in its folder, or takes from them. */
  readonly included: readonly string[];
  readonly removed: readonly string[];
}

interface PlacedElement extends XmlElement {
  readonly parent: string;
  /** Whether it, or an element around it, has a `Condition`. */
  readonly isConditional: boolean;
}

export const PROJECT_FILE = /\.(cs|fs|vb)proj$/;
const LONGEST_VALUE = 4096;

const projects = new WeakMap<Files, Map<string, Project | undefined>>();

export function projectAt(files: Files, path: string): Project | undefined {
  const known = getOrCreate(projects, files, () => new Map<string, Project | undefined>());
  return getOrCreate(known, path, () => readProject(files, path));
}

export function assemblyNameOf({ properties }: Project): string {
  return properties.get('assemblyname') ?? '';
}

/** Returns the major version of .NET that a project targets, if it targets just one. */
export function targetVersionOf({ properties }: Project): number | undefined {
  const target = properties.get('targetframework') ?? properties.get('targetframeworks') ?? '';
  const major = /^net(?:coreapp)?(\d+)\.\d+;?$/i.exec(target)?.[1];
  return major === undefined ? undefined : Number(major);
}

function readProject(files: Files, path: string): Project | undefined {
  if (!files.read(path)) return undefined;
  const { dir: folder, name: projectName } = posix.parse(path);
  const properties = new Map([
    ['msbuildprojectname', projectName],
    ['msbuildprojectdirectory', folder],
    ['assemblyname', projectName],
  ]);
  const items: Record<'references' | 'packages' | 'included' | 'removed', string[]> = {
    references: [],
    packages: [],
    included: [],
    removed: [],
  };
  const imported = new Set<string>();

  function read(file: string): void {
    const text = imported.has(file) ? undefined : files.read(file);
    imported.add(file);
    const here = posix.dirname(file);
    for (const element of text ? elementsOf(text) : []) {
      const { name, parent, attributes, isConditional } = element;
      properties.set('msbuildthisfiledirectory', `${here}/`);
      const listIn = (attribute: string) =>
        expanded(attributes.get(attribute) ?? '', properties)
          .split(';')
          .filter(Boolean);
      const pathsIn = (attribute: string, base = folder) =>
        listIn(attribute).map((each) => resolvePath(base, each.trim().replaceAll('\\', '/')));
      if (parent === 'PropertyGroup')
        properties.set(
          name.toLowerCase(),
          isConditional ? UNKNOWN : expanded(element.text, properties),
        );
      else if (name === 'Import') for (const each of pathsIn('Project', here)) read(each);
      else if (name === 'ProjectReference') items.references.push(...pathsIn('Include'));
      else if (name === 'PackageReference') items.packages.push(...listIn('Include'));
      else if (name === 'Compile') {
        items.included.push(...pathsIn('Include'));
        if (!isConditional) items.removed.push(...pathsIn('Remove'));
      }
    }
  }

  const inherited = foldersUpFrom(folder)
    .map((each) => posix.join(each, 'Directory.Build.props'))
    .find((each) => files.has(each));
  if (inherited !== undefined) read(inherited);
  read(path);
  return { files, path, properties, ...items };
}

function expanded(value: string, properties: ReadonlyMap<string, string>): string {
  const whole = value
    .trim()
    .replaceAll(
      /\$\(([^()]*)\)/g,
      (_, name: string) => properties.get(name.toLowerCase()) ?? UNKNOWN,
    );
  return whole.length > LONGEST_VALUE ? UNKNOWN : whole;
}

/** Yields the elements in the order in which they are written. A loop copes with any depth. */
function* elementsOf(text: Text): Iterable<PlacedElement> {
  const pending: PlacedElement[] = [{ ...parseXml(text), parent: '', isConditional: false }];
  for (let element = pending.pop(); element; element = pending.pop()) {
    yield element;
    for (const child of element.children.toReversed()) {
      const isConditional = element.isConditional || child.attributes.has('Condition');
      pending.push({ ...child, parent: element.name, isConditional });
    }
  }
}
