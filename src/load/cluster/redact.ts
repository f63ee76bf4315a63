import {
  APPLIED_VERSION_ANNOTATION,
  LAST_APPLIED_ANNOTATION,
  versionInLastApplied,
} from '../../inventory/snapshot.ts';
import { isMapping, type Mapping } from '../../source/field.ts';

/** Takes out, in place, what makes up most of a live object's size and says nothing to us. */
export function withoutBulk(object: Mapping): Mapping {
  const { metadata, status } = object;
  if (isMapping(metadata) && 'managedFields' in metadata) metadata['managedFields'] = undefined;
  if (isMapping(status) && 'images' in status) status['images'] = undefined;
  return object;
}

/** It reads as a placeholder, so that nothing is concluded from it. */
const REDACTED = '${redacted}';

/** Annotations can hold whole manifests and tokens, so only those that decide something are kept. */
const KEPT_ANNOTATION =
  /^(seatrial\.dev|helm\.sh|meta\.helm\.sh|karpenter\.sh|autoscaling\.keda\.sh|scaledobject\.keda\.sh|prometheus\.io|(cluster-autoscaler|controller|deployment|autoscaling\.alpha|[\w.]*(security|scheduler)\.alpha)\.kubernetes\.io)\/|^(kubernetes\.io\/config\.mirror|argocd\.argoproj\.io\/(hook|sync-options))/;
const CREDENTIAL_NAME =
  /pass(word|wd|phrase)?\b|pwd|secret|token|credential|(api|access|private|license)[-_.]?key|auth(orization)?\b/i;

/** A copy that is fit to be saved and passed around. */
export function redacted(object: Mapping): unknown {
  return redactValue(object, '', '');
}

function redactValue(value: unknown, key: string, parentKey: string): unknown {
  if (Array.isArray(value)) {
    if (key === 'command' || key === 'args')
      return value.map((word, at) => redactWord(word, value[at - 1]));
    return value.map((item) => redactValue(item, '', key));
  }
  if (!isMapping(value)) {
    const isSecret =
      (key === 'value' && /^(env|httpHeaders|set|add|args)$/.test(parentKey)) ||
      (key === 'message' && parentKey === 'terminated');
    if (typeof value !== 'string') return value;
    return isSecret || (parentKey === 'metadata' && CREDENTIAL_NAME.test(key))
      ? REDACTED
      : withoutUserInfo(value);
  }
  if (key === 'annotations') return keptAnnotations(value);
  return Object.fromEntries(
    Object.entries(value).map(([name, child]) => [
      name,
      redactValue(child, name, key || parentKey),
    ]),
  );
}

function keptAnnotations(annotations: Mapping): Mapping {
  const kept = Object.entries(annotations).filter(([key]) => KEPT_ANNOTATION.test(key));
  const applied = versionInLastApplied(annotations[LAST_APPLIED_ANNOTATION]);
  return Object.fromEntries(
    applied === undefined ? kept : [...kept, [APPLIED_VERSION_ANNOTATION, applied]],
  );
}

/** Commands are kept, since they show how a container starts, but not what looks like a credential in them. */
function redactWord(word: unknown, previous: unknown): unknown {
  if (typeof word !== 'string') return word;
  if (
    typeof previous === 'string' &&
    /^--?[\w.-]+$/.test(previous) &&
    CREDENTIAL_NAME.test(previous)
  )
    return REDACTED;
  return withoutUserInfo(word).replaceAll(
    /(?<![\w.-])([\w.-]+)(=|: *(?:Bearer |Basic )?|(?<=--[\w.-]+) +)("[^"]*"|'[^']*'|[^\s"']+)/g,
    (whole, name: string, sign: string) =>
      CREDENTIAL_NAME.test(name) ? `${name}${sign}${REDACTED}` : whole,
  );
}

function withoutUserInfo(text: string): string {
  return text.replaceAll(/(:\/\/)[^\s/@]+@/g, (_, scheme: string) => `${scheme}${REDACTED}@`);
}
