// JDK-8230305 taught Java 15 to read cgroup v2, and was taken back to 11.0.16 and 8u372:
// https://kubernetes.io/docs/concepts/architecture/cgroups/
import type { Image } from '../../container/image.ts';
import type { Word } from '../../container/text.ts';
import { parseImageReference } from '../../kube/objects/image-reference.ts';
import { statedRelease } from '../memory.ts';

/** Images whose tag begins with the release of Java, perhaps after a word such as "jre". */
const JAVA_IMAGE = /jdk|jre|^(alpine-)?java(\d|$)|temurin|corretto|semeru|sapmachine/;
/** Images whose tag names Java after their own release, as in 9.0-jdk8-openjdk. */
const APPLICATION_SERVER = /^(tomcat|tomee|jetty)$/;

/** The releases before Java 15 that were later taught to read cgroup v2. */
const FIRST_UPDATE_WITH_CGROUP_V2: Readonly<Record<number, number>> = { 8: 372, 11: 16 };

/** Docker's retired images, each with the last update that its moving tags got (docker-library/openjdk#505). */
const LAST_UPDATES: readonly (readonly [image: RegExp, updates: Record<number, number>])[] = [
  [/^java$/, { 8: 111 }],
  [/^openjdk$/, { 8: 342 }],
  [/^adoptopenjdk$/, { 8: 292, 11: 11 }],
];
const OFFICIAL = /^((index\.)?docker\.io\/)?[^/]+$|(^|\/)library\/[^/]+$/;

export function isApplicationServer({ base }: Image): boolean {
  return APPLICATION_SERVER.test(parseImageReference(base?.value ?? '').name);
}

/** The other JVM, OpenJ9, accepts HotSpot's flags and ignores many of them. */
export function isHotSpot(image: Image | undefined): boolean {
  const names = [image?.base, image?.environment.get('JAVA_VERSION')];
  return !names.some((name) => /openj9|semeru|ibm/.test(name?.value ?? ''));
}

/** Returns the release of Java in an image, if it cannot read cgroup v2. */
export function earlierJvmIn(image: Image): Word | undefined {
  const stated = statedRelease(image, 'JAVA_VERSION');
  const source = stated ?? image.base;
  const release = stated ? releaseIn(stated.value) : source && releaseOfImage(source.value);
  if (!source || !release) return undefined;
  const { major, update } = release;
  const first = FIRST_UPDATE_WITH_CGROUP_V2[major];
  const isEarlier = first ? update !== undefined && update < first : major >= 6 && major < 15;
  const suffix = update === undefined ? '' : `${major <= 8 ? 'u' : '.0.'}${update}`;
  return isEarlier ? { value: `Java ${major}${suffix}`, at: source.at } : undefined;
}

interface Release {
  readonly major: number;
  readonly update: number | undefined;
}

function releaseOfImage(reference: string): Release | undefined {
  const { repository, name, tag = '' } = parseImageReference(reference);
  const isServer = APPLICATION_SERVER.test(name);
  if (!isServer && !JAVA_IMAGE.test(name)) return undefined;
  // In a name such as openjdk11, the tag may be the image's own release, as with ubi8/openjdk-11:1.14.
  const named = /(?:jdk|jre|java)-?(\d+)/.exec(isServer ? tag : name)?.[1];
  const tagged = isServer ? undefined : releaseIn(tag);
  const release =
    named === undefined || tagged?.major === Number(named)
      ? tagged
      : { major: Number(named), update: undefined };
  if (!release || release.update !== undefined || !OFFICIAL.test(repository)) return release;
  const from = isServer ? (/(adopt)?openjdk/.exec(tag)?.[0] ?? '') : name;
  // The variants of openjdk:8 on Alpine were given up earlier than the others.
  if (from === 'openjdk' && release.major === 8 && tag.includes('alpine'))
    return { major: 8, update: 212 };
  return { ...release, update: LAST_UPDATES.find(([each]) => each.test(from))?.[1][release.major] };
}

/** Reads spellings such as 8u292-b10, 1.8.0_292, jdk-11.0.11_9 and 14-slim. */
function releaseIn(text: string): Release | undefined {
  const [, major, update] =
    /^(?:(?:open|jdk|jre|alpine|debian|ubuntu|x86_64)-?)*(?:1\.(?=[678]\.0))?(\d+)(?:(?:u|\.0[._])(\d+)|(?![\d.]))/.exec(
      text,
    ) ?? [];
  if (major === undefined) return undefined;
  return { major: Number(major), update: update === undefined ? undefined : Number(update) };
}
