import { resolve } from 'node:path';
import type { Field } from '../base/field.ts';
import { isInside } from '../base/paths.ts';
import type { Unit } from '../inventory/unit.ts';
import type { LoadContext } from './context.ts';
import { unitNameOf } from './unit-name.ts';

/** What an Application, a HelmRelease or the like says of any chart, overlay or folder that it deploys. */
export interface Deployment {
  /** Tells it from the other deployments in its environment, such as "argocd/web". */
  readonly id: string;
  /** What users call it, such as "web". */
  readonly name: string;
  readonly environment: string;
  /** The namespace of objects that name none. */
  readonly namespace: string | undefined;
  /** The part of the deploying object that says what to render. */
  readonly declaredAt: Field;
  /** The inputs that cannot be had, such as an encrypted file. */
  readonly unknownValues?: readonly string[];
}

/** Matches the text of a manifest that may deploy others. */
export const MENTIONS_DEPLOYER =
  /kind"?: *["']?(Application|ApplicationSet|HelmRelease)\b|toolkit\.fluxcd\.io/;

export function deploymentKeyOf({ environment, id }: Deployment, folder: string): string {
  return `${folder} as ${id} in ${environment}`;
}

export function declaringPathOf({ declaredAt }: Deployment, context: LoadContext): string {
  return resolve(context.options.cwd, declaredAt.locate().file.name);
}

/** A unit is named after its folder or, if that lies elsewhere, after the file that deploys it. */
export function unitHeadOf(
  deployment: Deployment,
  folder: string,
  context: LoadContext,
): Pick<Unit, 'name' | 'environment' | 'declaredIn' | 'unknownValues'> {
  const { name, environment, unknownValues } = deployment;
  const declaring = declaringPathOf(deployment, context);
  const isHere = isInside(context.boundaryOf(declaring), folder);
  return {
    name: unitNameOf(context.nameOf(isHere ? folder : declaring), `${name} in ${environment}`),
    environment,
    declaredIn: [context.nameOf(declaring)],
    unknownValues: unknownValues?.length ? unknownValues : undefined,
  };
}
