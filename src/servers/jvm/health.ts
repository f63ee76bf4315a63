import type { Image } from '../../container/image.ts';
import type { Launch } from '../../container/launch.ts';
import type { Cause, Health, HealthCheck } from '../health.ts';
import { longWorkIn, MIGRATES } from '../health/long-work.ts';
import { checkAmong, checkOf } from '../health/routes.ts';
import { stringsUnder } from '../health/shapes.ts';
import { trace } from '../health/trace.ts';
import { parserFor } from '../syntax/parser.ts';
import type { JvmApplication } from './application.ts';
import { artifactIn } from './build/build.ts';
import { gradleBuildOf } from './build/gradle.ts';
import { mavenBuildOf } from './build/maven.ts';
import { javaCommandOf } from './flags.ts';
import { projectOf } from './project.ts';
import { isQuarkus, quarkusSettingsOf } from './quarkus.ts';
import { annotationsOf, JavaCode } from './source/routes.ts';
import { Sources } from './source/sources.ts';
import { healthCheckAt } from './spring/actuator.ts';
import { isSpringBoot } from './spring/read.ts';
import { springSettingsOf } from './spring/settings.ts';

const MIGRATORS = [
  ['flyway', /:(flyway-(core|mysql|database-\w+)|spring-boot-starter-flyway|quarkus-flyway)$/],
  ['liquibase', /:(liquibase-core|spring-boot-starter-liquibase|quarkus-liquibase)$/],
] as const;
/** MicroProfile Health serves the checks with each annotation at a path, and all of them above it. */
const MICROPROFILE_PATH = /^(?:\/q)?\/health(?:\/(live|ready))?\/?$/;

const ANNOTATION_OF_GROUP = new Map<string | undefined, RegExp>([
  ['live', /^Liveness$/],
  ['ready', /^Readiness$/],
]);

export async function readJvmHealth(launch: Launch, image: Image): Promise<Health | undefined> {
  const command = javaCommandOf(launch);
  const project = projectOf(launch, command, image);
  if (!project) return undefined;
  const build = mavenBuildOf(project) ?? gradleBuildOf(project);
  const application = { launch, image, command, project, build, sources: new Sources(project) };
  const code = new JavaCode(application.sources, await parserFor('java'));
  if (!isQuarkus(application) && isSpringBoot(application)) return springHealth(application, code);
  const prefixes = code
    .find(/@ApplicationPath/, 'class_declaration')
    .flatMap((each) => annotationsOf(each, /^ApplicationPath$/).flatMap(stringsUnder));
  return {
    checkAt: (request) =>
      checkAmong(code.routes(['', ...prefixes]), request, code) ??
      microProfileCheckAt(request.path, application, code),
    workBeforeListening: () =>
      isQuarkus(application)
        ? quarkusMigrations(application)
        : longWorkIn(
            trace(code.methods(/\bvoid main\(/, 'main'), code),
            launch.environment,
            ({ name, isOwn }) => !isOwn && /\.(start|listen)$/.test(name),
          ),
  };
}

function springHealth(given: JvmApplication, code: JavaCode): Health {
  const settings = springSettingsOf(given);
  const application = { ...given, settings, isWeb: true };
  const prefix = settings.get('server.servlet.context-path')?.value ?? '';
  return {
    checkAt: (request) =>
      healthCheckAt(application, request) ?? checkAmong(code.routes([prefix]), request, code),
    // Spring Boot migrates while it makes its beans, and opens its ports after that.
    workBeforeListening: () =>
      MIGRATORS.flatMap(([id, pattern]) => {
        const artifact = artifactIn(given.build, pattern);
        const isOn = (settings.get(`spring.${id}.enabled`)?.value ?? 'true') === 'true';
        return artifact && isOn && !settings.unseen ? { title: MIGRATES, at: artifact.at } : [];
      })[0],
  };
}

function quarkusMigrations(application: JvmApplication): Cause | undefined {
  const settings = quarkusSettingsOf(application);
  const asked = MIGRATORS.map(([id]) => settings.get(`quarkus.${id}.migrate-at-start`)).find(
    (each) => each?.value === 'true',
  );
  return asked && { title: MIGRATES, at: asked.at };
}

function microProfileCheckAt(
  path: string,
  application: JvmApplication,
  code: JavaCode,
): HealthCheck | undefined {
  const match = MICROPROFILE_PATH.exec(path);
  if (!match) return undefined;
  const [, group] = match;
  const wanted = ANNOTATION_OF_GROUP.get(group) ?? /^(Live|Readi)ness$/;
  const checks = code
    .methods(/@(Live|Readi)ness/, 'call')
    .filter((each) => annotationsOf(each.ancestor('class_declaration'), wanted).length > 0);
  const check = checkOf(trace(checks, code));
  // Quarkus adds a readiness check for each data source.
  const driver =
    group !== 'live' &&
    path.startsWith('/q/') &&
    !quarkusSettingsOf(application).is('quarkus.datasource.health.enabled', 'false')
      ? artifactIn(application.build, /^io\.quarkus:quarkus-jdbc-(?!h2|derby)/)
      : undefined;
  return driver
    ? {
        ...check,
        dependencies: [{ title: 'the database', at: driver.at }],
        livenessPath: '/q/health/live',
      }
    : check;
}
