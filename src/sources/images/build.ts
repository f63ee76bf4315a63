import { dirname, resolve } from 'node:path';
import type { Field } from '../../base/field.ts';
import { UNKNOWN, type Word } from '../../container/text.ts';

/** One way to build an image from the repository. Paths are absolute. */
export interface Build {
  readonly dockerfile: string;
  /** Nothing if no file says, and it is to be worked out. */
  readonly context?: string | undefined;
  readonly target?: string | undefined;
  /** No file says which stage a cluster runs. It need not be the last, and `target` need not exist. */
  readonly isTargetOpen?: boolean;
  readonly arguments?: ReadonlyMap<string, Word>;
  readonly platforms?: Word | undefined;
}

/** A build that a file declares, for the image that it names. */
export interface DeclaredBuild extends Build {
  /** Without its tag; may hold UNKNOWN. Nothing if the file does not tell. */
  readonly image: string | undefined;
  /** Of the compose service or bake target. */
  readonly name?: string;
  readonly declaredIn: string;
}

export interface ImageSetting {
  readonly matches: (image: string) => boolean;
  /** Nothing for an image that is not built here. */
  readonly build: Build | undefined;
  readonly declaredIn: string;
}

/** @param written The context and the Dockerfile's path in it, as compose, bake and skaffold all have them. */
export function pathsOf(declaredIn: string, written: { context?: string; dockerfile?: string }) {
  const context = resolve(dirname(declaredIn), withDefaults(written.context ?? '.'));
  const dockerfile = resolve(context, withDefaults(written.dockerfile ?? 'Dockerfile'));
  return { declaredIn, context, dockerfile };
}

/** Fills in `${NAME:-default}`; any other variable or template is unknown. */
export function withDefaults(text: string): string {
  return text
    .replaceAll(/\$\{\w+:?-([^${}]*)\}/g, '$1')
    .replaceAll(/\$\{[^}]*\}|\$\w+|\{\{.*?\}\}/g, UNKNOWN);
}

/** A mapping of build arguments, or a list of NAME=value. One with no value comes from the builder's environment. */
export function argumentsIn(field: Field): Map<string, Word> {
  const fromMapping = field.entries().map(([name, each]) => ({
    name,
    value: each.text() ?? (typeof each.value === 'object' ? undefined : JSON.stringify(each.value)),
    at: each,
  }));
  const fromList = field.items().map((each) => {
    const [, name = '', value] = /^([^=]*)(?:=(.*))?$/s.exec(each.text() ?? '') ?? [];
    return { name, value, at: each };
  });
  return new Map(
    [...fromMapping, ...fromList].map(({ name, value, at }) => [
      name,
      { value: value === undefined ? UNKNOWN : withDefaults(value), at },
    ]),
  );
}

export function platformsIn(...fields: readonly Field[]): Word | undefined {
  const field = fields.find(({ isSet }) => isSet);
  return field && { value: field.text() ?? field.texts().join(), at: field };
}
