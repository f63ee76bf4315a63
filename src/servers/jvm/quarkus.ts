import { Unseen } from '../../base/unseen.ts';
import { resolvePath } from '../../container/files.ts';
import { isKnown } from '../../container/text.ts';
import type { ServerFacts } from '../server.ts';
import type { JvmApplication } from './application.ts';
import { artifactIn } from './build/build.ts';
import { hasUnreadValues, processValuesOf, resourceOf, SettingsFiles } from './settings/files.ts';
import { durationIn, keyOf, Settings, type Values } from './settings/settings.ts';

const TIMEOUT = 'quarkus.shutdown.timeout';

export function isQuarkus({ build }: JvmApplication): boolean {
  return artifactIn(build, /^io\.quarkus\b/) !== undefined;
}

export function readQuarkus(application: JvmApplication): ServerFacts | Unseen {
  const { build, sources } = application;
  const settings = quarkusSettingsOf(application);
  if (settings.unseen) return settings.unseen;
  const timeout = settings.get(TIMEOUT);
  const deadlineSeconds = durationIn(timeout, 's');
  const delaySeconds = settings.is('quarkus.shutdown.delay-enabled', 'true')
    ? durationIn(settings.get('quarkus.shutdown.delay'), 's')
    : undefined;
  const delay = { delays: Boolean(delaySeconds?.value), delaySeconds };
  if (deadlineSeconds?.value) return { shutdown: { ...delay, deadlineSeconds }, pools: [] };

  const web = artifactIn(build, /^io\.quarkus:quarkus-(rest(?!.*client)|undertow|reactive-routes)/);
  const mayBeSet = timeout
    ? !deadlineSeconds
    : settings.isOpen || artifactIn(build, /:quarkus-.*(kubernetes-config|config-client)$/);
  if (!web || mayBeSet || sources.mentioning(/\bShutdownListener\b/).length > 0)
    return new Unseen('not-understood', 'whether Quarkus waits for its work could not be told');
  const fault = {
    type: 'cuts-work',
    outcome: 'Quarkus exits in the middle of its requests',
    at: (timeout ?? web).at,
    label: `waits for no request unless ${TIMEOUT} is above 0`,
    help: `set ${TIMEOUT}, to less than the grace period`,
  } as const;
  return { shutdown: { ...delay, faults: [fault] }, pools: [] };
}

export function quarkusSettingsOf(application: JvmApplication): Settings {
  const { files, folder } = application.launch;
  const reader = new SettingsFiles();
  const given = new Settings(processValuesOf(application), false);
  const profile = given.get('quarkus.profile')?.value ?? 'prod';
  if (!isKnown(profile) || profile.includes(',') || given.get('quarkus.config.locations'))
    reader.miss('a file of its settings');
  const documents = [
    { files, path: resolvePath(folder, 'config/application') },
    resourceOf(application, 'application'),
  ].flatMap((base) => [
    ...reader.at({ ...base, path: `${base.path}-${profile}` }),
    ...reader.at(base),
  ]);
  const prefix = keyOf(`%${profile}`);
  const ofProfile = (values: Values): Values =>
    new Map(
      [...values].flatMap(([key, word]) =>
        key.startsWith(prefix) ? [[key.slice(prefix.length), word] as const] : [],
      ),
    );
  const places = [...processValuesOf(application), ...documents];
  return new Settings(
    places.flatMap((values) => [ofProfile(values), values]),
    hasUnreadValues(application),
    reader.unseen,
  );
}
