import type { CommonProps } from './component-props.ts';

export const IDENTITY_LABELS = {
  app: 'app.kubernetes.io/name',
  instance: 'app.kubernetes.io/instance',
  component: 'app.kubernetes.io/component',
} as const;

/** The name does not depend on the construct's path, so moving code replaces no object. */
export function nameOf({ app, instance = app, component }: CommonProps): string {
  return instance === app ? `${app}-${component}` : `${instance}-${app}-${component}`;
}

export function selectorOf({
  app,
  instance = app,
  component,
}: CommonProps): Record<string, string> {
  return {
    [IDENTITY_LABELS.app]: app,
    [IDENTITY_LABELS.instance]: instance,
    [IDENTITY_LABELS.component]: component,
  };
}

export function labelsOf(props: CommonProps): Record<string, string> {
  return { ...props.labels, ...selectorOf(props) };
}
