import { dump } from 'js-yaml';
import { unique } from '../base/collections.ts';
import { InputError } from '../base/problem.ts';
import { list } from '../base/words.ts';
import { lifeOf } from '../kube/versions/api-versions.ts';
import {
  formatKubeVersion,
  givenKubeVersion,
  type KubeVersion,
  NEWEST_KNOWN_VERSION,
} from '../kube/versions/version.ts';
import { ruleNamed, RULES } from '../rules/catalogue.ts';
import { errorGuards, LABEL_GUARDS } from './catalogue.ts';
import type { Manifest } from './engines/engine.ts';
import { gatekeeper } from './engines/gatekeeper.ts';
import { kyverno } from './engines/kyverno.ts';
import { native } from './engines/native.ts';
import type { Guard } from './guard.ts';
import { ACTIONS, ENGINES, type PolicyOptions } from './options.ts';

export interface PolicyResult {
  /** The manifests as input for `kubectl apply -f -`, with the notes as comments. */
  readonly yaml: string;
  readonly manifests: readonly Manifest[];
  /** What the engine needs, what it cannot carry, and how far its output has been tested. */
  readonly notes: readonly string[];
}

const SYSTEM_NAMESPACES = ['kube-system', 'kube-public', 'kube-node-lease'];

/**
 * Writes admission policies for the errors that admission can see. It reads no file and no cluster.
 * @throws InputError
 */
export function policy(options: PolicyOptions = {}): PolicyResult {
  const action = oneOf(ACTIONS, options.action ?? 'warn', 'action');
  const engineName = oneOf(ENGINES, options.engine ?? 'native', 'engine');
  const engine = { native, kyverno, gatekeeper }[engineName];
  const version = givenKubeVersion(options.kubeVersion) ?? NEWEST_KNOWN_VERSION;
  const stableSince =
    lifeOf({ apiVersion: 'admissionregistration.k8s.io/v1', kind: 'ValidatingAdmissionPolicy' })
      ?.since ?? 0;
  if (engine === native && version < stableSince) {
    throw new InputError(
      `Kubernetes ${formatKubeVersion(version)} has no stable ValidatingAdmissionPolicy, which came in ${formatKubeVersion(stableSince)}. Use --engine kyverno or --engine gatekeeper.`,
    );
  }
  const excludedNamespaces = unique([
    ...SYSTEM_NAMESPACES,
    ...engine.ownNamespaces,
    ...(options.excludeNamespaces ?? []).map(namespaceNamed),
  ]);

  const wanted = guardsFor(options, version);
  const carried = wanted.filter(({ other }) => engine.comparesObjects || !other);
  if (carried.length === 0) {
    throw new InputError(
      `The ${engineName} engine cannot compare objects, as ${list(rulesOf(wanted))} must. Use --engine native or --engine kyverno.`,
    );
  }
  const manifests = carried.flatMap((guard) =>
    engine.manifestsOf(guard, {
      action: guard.warnsOnly && action === 'deny' ? 'warn' : action,
      excludedNamespaces,
    }),
  );
  const notes = [
    ...engine.notes,
    ...coverageNotes(wanted, carried, !options.rules?.length),
    ...(action === 'deny' && carried.some(({ warnsOnly }) => warnsOnly) ? [WARNS_ONLY_NOTE] : []),
    ...(options.kubeVersion === undefined && rulesOf(carried).includes('removed-feature')
      ? [`Volume types are judged for ${formatKubeVersion(version)}; --kube-version gives another.`]
      : []),
  ];
  const documents = manifests.map((each) => dump(each, { noRefs: true, lineWidth: -1 }));
  const header = notes.map((note) => `# ${note}\n`).join('');
  return { yaml: header + documents.join('---\n'), manifests, notes };
}

const WARNS_ONLY_NOTE =
  'Policies named *-maybe only warn: an object that admission cannot see may make what they find harmless.';

function guardsFor({ rules = [], labels = false }: PolicyOptions, version: KubeVersion): Guard[] {
  const errors = errorGuards(version);
  const known = [...errors, ...LABEL_GUARDS];
  const named = rules.flatMap((id) => {
    const guards = known.filter(({ rule }) => rule === ruleNamed(id).id);
    if (guards.length > 0) return guards;
    throw new InputError(
      `There is no policy for ${id}. There are policies for ${everyOneOf(rulesOf(known))}.`,
    );
  });
  return unique([...(rules.length > 0 ? named : errors), ...(labels ? LABEL_GUARDS : [])]);
}

function coverageNotes(
  wanted: readonly Guard[],
  carried: readonly Guard[],
  isEveryError: boolean,
): string[] {
  const dropped = rulesOf(wanted.filter((guard) => !carried.includes(guard)));
  const kept = rulesOf(carried);
  const groups = {
    Carried: kept,
    'Carried only for single objects, since this engine cannot compare two': dropped.filter(
      (rule) => kept.includes(rule),
    ),
    'Not carried, since this engine cannot compare objects': dropped.filter(
      (rule) => !kept.includes(rule),
    ),
    'Errors that no engine carries, which are left to seatrial check': RULES.filter(
      ({ id, severities }) =>
        isEveryError && severities.includes('error') && !rulesOf(wanted).includes(id),
    ).map(({ id }) => id),
  };
  return Object.entries(groups)
    .filter(([, rules]) => rules.length > 0)
    .map(([heading, rules]) => `${heading}: ${everyOneOf(rules)}.`);
}

function rulesOf(guards: readonly Guard[]): string[] {
  return unique(guards.map(({ rule }) => rule));
}

function everyOneOf(words: readonly string[]): string {
  return list(words, words.length);
}

function oneOf<Choice extends string>(
  choices: readonly Choice[],
  value: Choice,
  noun: string,
): Choice {
  if (choices.includes(value)) return value;
  throw new InputError(`There is no ${noun} "${value}". It must be one of ${choices.join(', ')}.`);
}

function namespaceNamed(name: string): string {
  if (/^[a-z\d]([-a-z\d]{0,61}[a-z\d])?$/.test(name)) return name;
  throw new InputError(
    `"${name}" is not the name of a namespace. Give each in full, with its own --exclude-namespace.`,
  );
}
