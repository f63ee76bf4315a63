import { posix } from 'node:path';
import { unique } from '../../../base/collections.ts';
import { Unseen } from '../../../base/unseen.ts';
import { assignmentsAmong } from '../../../container/environment.ts';
import { resolvePath, type Trace } from '../../../container/files.ts';
import { isKnown, textOfField, textOfWord, UNKNOWN } from '../../../container/text.ts';
import type { JvmApplication } from '../application.ts';
import { artifactIn } from '../build/build.ts';
import { hasUnreadValues, processValuesOf, resourceOf, SettingsFiles } from '../settings/files.ts';
import { keyOf, Settings, type Values, valuesOf } from '../settings/settings.ts';
import { asUncertain, conditionOf, ifActive, profilesIn } from './profiles.ts';

/** Groups of places, the weakest first. Within a group, a profile's file outranks every plain one. */
const DEFAULT_LOCATIONS = [
  'optional:classpath:/;optional:classpath:/config/',
  'optional:./;optional:./config/;optional:./config/*/',
];
const CONFIG_CLIENT =
  /:spring-cloud-(starter-config|config-client|starter-\w+-config)$|nacos-config$/;
const CONFIG_MAP_CLIENT = /:spring-cloud-starter-kubernetes.*-(config|all)$/;
const MOST_IMPORTS = 50;

/** Reads the settings from every place that Spring Boot does, in its order. */
export function springSettingsOf(application: JvmApplication): Settings {
  return new SettingsReader(application).read();
}

class SettingsReader {
  readonly #files = new SettingsFiles();
  readonly #isOpen: boolean;
  /** The arguments, SPRING_APPLICATION_JSON, the system properties and the variables. */
  readonly #given: Values[];
  readonly #imported = new Set<string>();

  constructor(private readonly application: JvmApplication) {
    this.#isOpen = hasUnreadValues(application);
    const ofProcess = processValuesOf(application);
    const json = new Settings(ofProcess, false).get('spring.application.json');
    if (json?.value.startsWith(UNKNOWN)) this.#files.miss('SPRING_APPLICATION_JSON');
    const options = application.command.args.filter(({ value }) => value.startsWith('--'));
    this.#given = [
      valuesOf(assignmentsAmong(options)),
      ...(json ? this.#files.in('SPRING_APPLICATION_JSON', textOfWord(json)) : []),
      ...ofProcess,
    ];
  }

  read(): Settings {
    const given = this.#settingsWith([]);
    const replaced = given.list('spring.config.location');
    const groups = [
      ...(replaced.length > 0 ? replaced : DEFAULT_LOCATIONS),
      ...given.list('spring.config.additional-location'),
    ];
    const name = given.get('spring.config.name')?.value ?? 'application';
    const plain = (group: string) => group.split(';').flatMap((each) => this.#at(each, name));
    const bootstrap = this.#files.at(resourceOf(this.application, 'bootstrap'));
    const unconditional = [...bootstrap, ...groups.flatMap(plain)].filter(
      (document) => conditionOf(document) === undefined,
    );
    const early = this.#settingsWith(unconditional);
    // An unread Secret may well choose the profile, if nothing that we see does.
    const isUnchosen = this.#isOpen && !given.get('spring.profiles.active');
    const profiles = [...profilesIn(early), ...(isUnchosen ? [UNKNOWN] : [])];
    const own = [
      ...bootstrap,
      ...this.#ofProfiles(['optional:classpath:/'], 'bootstrap', profiles),
      ...groups.flatMap((group) => [
        ...plain(group),
        ...this.#ofProfiles(group.split(';'), name, profiles),
      ]),
    ].flatMap((document) => this.#withImports(document, profiles));
    if (own.length === 0 && this.application.build?.usesSiblings)
      this.#files.miss('the settings in the other modules of its build');
    const local = [...own, ...this.#importsOf(given, profiles)];
    const remote = this.#remote(this.#settingsWith(local), profiles);
    return this.#settingsWith([...local, ...remote]);
  }

  /** @param documents The weakest first. */
  #settingsWith(documents: readonly Values[]): Settings {
    return new Settings(
      [...this.#given, ...documents.toReversed()],
      this.#isOpen,
      this.#files.unseen,
    );
  }

  #tracesOf(location: string): Trace[] {
    const { files, folder } = this.application.launch;
    const [, scheme, path = ''] = /^(?:optional:)?(?:(classpath|file):)?(.*)/s.exec(location) ?? [];
    if (scheme === 'classpath') return [resourceOf(this.application, path)];
    return files.glob(resolvePath(folder, path)).map((each) => ({ files, path: each }));
  }

  /** Reads a location, which is a file or, if it ends in a slash, a folder. */
  #at(location: string, name: string, suffix = ''): Values[] {
    return this.#tracesOf(location).flatMap(({ files, path }) => {
      const isRequired = !location.startsWith('optional:') && suffix === '';
      if (isRequired && !files.has(path)) this.#files.miss(path);
      const file = location.endsWith('/')
        ? posix.join(path, name + suffix)
        : path.replace(/(\.\w+)?$/, (extension) => suffix + extension);
      return this.#files.at({ files, path: file });
    });
  }

  #ofProfiles(locations: readonly string[], name: string, profiles: readonly string[]): Values[] {
    const read = (profile: string) =>
      locations.flatMap((location) => this.#at(location, name, `-${profile}`));
    const known = profiles.filter(isKnown);
    if (known.length === profiles.length) return known.flatMap(read);
    const others = locations
      .flatMap((location) => this.#tracesOf(location))
      .flatMap(({ files, path }) => files.list(path))
      .filter((file) => file.startsWith(`${name}-`))
      .map((file) => posix.parse(file).name.slice(name.length + 1))
      .filter((profile) => !known.includes(profile));
    return [...known.flatMap(read), ...unique(others).flatMap(read).map(asUncertain)];
  }

  #withImports(document: Values, profiles: readonly string[]): Values[] {
    return ifActive(document, profiles).flatMap((active) => {
      if (!active.has(keyOf('spring.config.import'))) return active;
      const settings = new Settings([active, ...this.#given], this.#isOpen);
      return [active, ...this.#importsOf(settings, profiles)];
    });
  }

  #importsOf(settings: Settings, profiles: readonly string[]): Values[] {
    return settings.list('spring.config.import').flatMap((location) => {
      if (this.#imported.has(location)) return [];
      this.#imported.add(location);
      const scheme = /^(?:optional:)?(\w+):/.exec(location.replace(/^optional:(?!\w+:)/, ''))?.[1];
      // A tree of files, one for each key, is how Secrets are mounted, and these hold credentials.
      if (scheme === 'configtree' || scheme === 'kubernetes') return [];
      if (
        scheme === 'configserver' &&
        this.#settingsWith([]).is('spring.cloud.config.enabled', 'false')
      )
        return [];
      if (!/^(file|classpath)$/.test(scheme ?? 'file') || this.#imported.size > MOST_IMPORTS) {
        this.#files.unseen ??= configServer();
        return [];
      }
      return this.#at(location, 'application').flatMap((each) => this.#withImports(each, profiles));
    });
  }

  /** Returns what Spring Cloud's clients fetch at the start, of which we can see only a ConfigMap. */
  #remote(local: Settings, profiles: readonly string[]): Values[] {
    const { build, image } = this.application;
    const client = artifactIn(build, CONFIG_CLIENT);
    const isImported = this.#imported.size > 0;
    if (client && !isImported && !local.is('spring.cloud.config.enabled', 'false'))
      this.#files.unseen ??= configServer();
    const prefix = 'spring.cloud.kubernetes';
    const isOff = ['enabled', 'config.enabled'].some((key) =>
      local.is(`${prefix}.${key}`, 'false'),
    );
    if (isOff || !artifactIn(build, CONFIG_MAP_CLIENT)) return [];
    const name = (local.get(`${prefix}.config.name`) ?? local.get('spring.application.name'))
      ?.value;
    const entries = image.configMapNamed?.(name ?? 'application')?.entries();
    if (!entries || local.get(`${prefix}.config.sources[0].name`))
      this.#files.miss('the ConfigMap that Spring Cloud fetches');
    const fileNames = ['application', name].flatMap((base) => [
      base,
      ...profiles.map((profile) => `${base}-${profile}`),
    ]);
    return (entries ?? [])
      .flatMap(([key, field]) => {
        const file = /^(.*)\.(ya?ml|properties)$/.exec(key)?.[1];
        if (file === undefined)
          return valuesOf([[key, { value: field.text() ?? UNKNOWN, at: field }]]);
        const isRead = entries?.length === 1 || fileNames.includes(file);
        return isRead ? this.#files.in(key, textOfField(field)) : [];
      })
      .flatMap((document) => ifActive(document, profiles));
  }
}

function configServer(): Unseen {
  return new Unseen('set-at-run-time', 'its settings come from a config server');
}
