import { z } from 'zod';

// A plan is data, so that a run which finds it in the cluster can go on from it, or back. It names
// no program and no flag, since whoever can write to the namespace can write a plan.

const name = z.string().regex(/^\w[\w.:-]*$/);
const mapping = z.record(z.string(), z.unknown());
const labels = z.record(z.string(), z.string());

/** The kind is as kubectl takes it: "Deployment", or "HTTPRoute.gateway.networking.k8s.io". */
const ref = z.object({ kind: name, name });

/** The immutable fields of a workload, which change only if it is deleted and created again. */
const identity = z.object({ selector: mapping, claimLabels: z.array(labels) });

const release = z.object({
  name,
  chart: z.string(),
  values: z.array(z.string()),
  set: z.array(z.string()),
});

const action = z.discriminatedUnion('type', [
  z.object({ type: z.literal('patch'), ref, patch: mapping }),
  z.object({ type: z.literal('create'), objects: z.array(mapping) }),
  z.object({ type: z.literal('delete'), refs: z.array(ref) }),
  z.object({ type: z.literal('orphan'), ref, identity }),
  z.object({ type: z.literal('recreate'), ref, identity }),
  z.object({ type: z.literal('sweep'), ref, selectors: z.array(z.string()) }),
  /** Scales to the size that `like` has by then, or to `replicas` if that is gone. */
  z.object({ type: z.literal('scale'), ref, like: ref.optional(), replicas: z.int() }),
  z.object({ type: z.literal('helm-deploy'), release, without: z.array(ref), sized: z.array(ref) }),
  z.object({ type: z.literal('helm-uninstall'), name, keepsHistory: z.boolean() }),
  z.object({ type: z.literal('helm-restore'), name, revision: z.int() }),
]);

const verification = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready'), ref }),
  z.object({ type: z.literal('gone'), ref }),
  z.object({ type: z.literal('endpoints'), ref, workload: ref }),
  z.object({ type: z.literal('budget'), ref }),
  z.object({ type: z.literal('address'), ref, addresses: z.array(z.string()) }),
  /** Waits, since proxies follow a change of route only after a while. */
  z.object({ type: z.literal('settled') }),
]);

/** One direction of a step. Its actions can be repeated: each detects what is already done. */
const move = z.object({ actions: z.array(action), verifications: z.array(verification) });

const step = z.object({ title: z.string(), forward: move, back: z.array(move) });

export const STATE_VERSION = 1;

export const stateSchema = z.object({
  version: z.literal(STATE_VERSION),
  method: z.enum(['in-place', 'side-by-side']),
  /** What was asked for, to tell a run that resumes from one that wants something else. */
  request: z.string(),
  steps: z.array(step),
  /** The workload as it was before the first change. */
  original: mapping,
  /** The workload as it was when it was last deleted. */
  held: mapping.optional(),
});

export type Ref = z.infer<typeof ref>;
export type ImmutableFields = z.infer<typeof identity>;
export type HelmRelease = z.infer<typeof release>;
export type Action = z.infer<typeof action>;
export type Verification = z.infer<typeof verification>;
export type Move = z.infer<typeof move>;
export type Step = z.infer<typeof step>;
export type State = z.infer<typeof stateSchema>;

export type ActionOf<Type extends Action['type']> = Extract<Action, { type: Type }>;

export function moveOf(actions: Action[], ...verifications: Verification[]): Move {
  return { actions, verifications };
}

/** Formats a reference as kubectl takes it, such as "deployment/web". */
export function formatRef(target: Ref): string {
  return `${target.kind.toLowerCase()}/${target.name}`;
}

/** Formats a title such as "Deployment web". */
export function titleOfRef(target: Ref): string {
  return `${target.kind.replace(/\..*/, '')} ${target.name}`;
}
