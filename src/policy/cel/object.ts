import { all, any, type Cel, quoted } from './syntax.ts';

export function kindVariable(role: string): string {
  return `${role}Kind`;
}

/** Reads a role's kind from a variable, since the API server passes parameters without `kind`. */
export function kindOf(role: string): Cel {
  return `variables.${kindVariable(role)}`;
}

/** Formats a title such as "Job migrate". */
export function titleOf(role: string): Cel {
  return `${kindOf(role)} + ' ' + ${role}.metadata.name`;
}

export function annotationOf(holder: Cel, key: string): Cel {
  return `${holder}.?metadata.?annotations[?${quoted(key)}].orValue('')`;
}

export function hasController(role: string, kind?: string): Cel {
  const ofKind = kind === undefined ? '' : ` && owner.kind == ${quoted(kind)}`;
  return `${role}.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false)${ofKind})`;
}

/** Whether the ignore annotation lists a rule. Commas or spaces separate ids; a reason may follow. */
export function ignores(role: string, rule: string): Cel {
  const holders = `[optional.of(${role}), ${role}.spec.?template, ${role}.spec.?jobTemplate.spec.template]`;
  const pattern = String.raw`^([^:#]*[\s,])?${rule}([\s,:#]|$)`;
  return `${holders}.exists(holder,\n  ${annotationOf('holder', 'seatrial.dev/ignore')}.matches(${quoted(pattern)}))`;
}

/** Helm, Argo CD and Flux rename an object by creating the new one before they delete the old. */
export function mayReplace(role: string, other: string): Cel {
  const releases = [
    (of: string) => annotationOf(of, 'meta.helm.sh/release-name'),
    (of: string) => `${annotationOf(of, 'argocd.argoproj.io/tracking-id')}.split(':')[0]`,
    (of: string) => `${of}.metadata.?labels[?'argocd.argoproj.io/instance'].orValue('')`,
    (of: string) => `${of}.metadata.?labels[?'kustomize.toolkit.fluxcd.io/name'].orValue('')`,
  ];
  return any(...releases.map((of) => all(`${of(role)} != ''`, `${of(role)} == ${of(other)}`)));
}
