import type { Field } from '../../base/field.ts';
import type { Release } from '../context.ts';
import type { Assignment } from './values/release-values.ts';

export interface NamedRelease extends Omit<Release, 'values'> {
  readonly unitName: string;
  /** Each is the path of a file, or a field of an object, such as a HelmRelease's `spec.values`. */
  readonly values: readonly (string | Field)[];
  /** Whether it is a release that is really deployed, so that no second one need be imagined. */
  readonly isOnlyRelease?: boolean;
  /** Whether what deploys it runs `helm template`, so that the chart never sees an upgrade. */
  readonly isAlwaysInstall?: boolean;
  /** Whether what deploys it waits for the pods before it runs post hooks, if that is known. */
  readonly waits?: boolean;
  /** Whether the chart's own values.yaml is left out, as with Flux's `valuesFiles`. */
  readonly ignoresDefaults?: boolean;
  /** Whether some values cannot be had, so that the chart may only render without its Secrets. */
  readonly lacksValues?: boolean;
  /** Further flags for `helm template`, each with its value in the same word, such as `--set-string=a=b`. */
  readonly flags?: readonly string[];
  /** Where the entries of `set` and `flags` are written, so that findings can point at them. */
  readonly assignments?: readonly Assignment[];
  /** The field of the object that deploys it, which stands in for templates outside the repository. */
  readonly deployedBy?: Field;
  /** Where the deploying object takes values of its own, whether or not it has any. */
  readonly inlineValues?: Field | undefined;
  /** Where it takes Flux's post-renderers, whether or not it has any. */
  readonly postRenderers?: Field;
}

export const DEFAULT_RELEASE_NAME = 'release-name';
