import type { BaseImage, BaseImageName } from '../../container/known-server.ts';

const TEMURIN_ENTRYPOINT = '/__cacert_entrypoint.sh';
const MAVEN_ENTRYPOINT = '/usr/local/bin/mvn-entrypoint.sh';
const VENDORS =
  /^(bellsoft\/liberica-open(jdk|jre)-\w+(-musl)?|azul\/zulu-openjdk(-(alpine|debian|centos))?|adoptopenjdk(\/openjdk\d+(-openj9)?)?|ibm-semeru-runtimes|sapmachine)$/;
const CORRETTO = /^(public\.ecr\.aws\/amazoncorretto\/)?amazoncorretto$/;
const RED_HAT_VARIANT = /ubi|centos|rocky|oracle|corretto|al2/;

export function jvmImage({ name, tag, shell: hinted }: BaseImageName): BaseImage | undefined {
  const shellOf = (variant: string) => {
    if (variant.includes('alpine')) return 'ash';
    return RED_HAT_VARIANT.test(variant) ? 'bash' : hinted;
  };
  if (name === 'eclipse-temurin') return withEntrypoint(TEMURIN_ENTRYPOINT, shellOf(tag));
  if (name === 'maven')
    return { ...withEntrypoint(MAVEN_ENTRYPOINT, shellOf(tag)), command: ['mvn'] };
  if (name === 'gradle')
    return { shell: shellOf(tag), folder: '/home/gradle', command: ['gradle'] };
  if (name === 'openjdk') {
    // From 12 on, a tag that names no system is built on Oracle Linux.
    const isOracle = /^(1[2-9]|[2-9]\d|latest|$)[\d.]*(-ea)?(-jdk)?$/.test(tag);
    return { shell: isOracle ? 'bash' : shellOf(tag) };
  }
  if (CORRETTO.test(name)) return { shell: hinted && shellOf(`corretto ${tag}`) };
  return VENDORS.test(name) ? { shell: shellOf(`${name} ${tag}`) } : undefined;
}

/** These entrypoints only prepare certificates or Maven's folder, and then exec the command. */
function withEntrypoint(path: string, shell: BaseImage['shell']): BaseImage {
  return { shell, entrypoint: [path], files: { [path]: '#!/bin/sh\nexec "$@"\n' } };
}
