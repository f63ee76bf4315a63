import { NAMESPACE_NAME_LABEL } from '../../kube/pods/pod-affinity.ts';
import type { Guard } from '../guard.ts';
import { resourceOf } from '../kinds.ts';
import type { Enforcement } from './engine.ts';
import { CHANGES_SPEC } from './program.ts';

export const VALIDATION_ACTIONS = { warn: 'Warn', audit: 'Audit', deny: 'Deny' } as const;

/** Selects requests for Kubernetes and Kyverno: no deletions, and no subresources such as scale. */
export function matchingOf({ subject }: Guard, { excludedNamespaces }: Enforcement) {
  return {
    // An expression that cannot be evaluated proves nothing, and must not stop a deploy.
    failurePolicy: 'Ignore',
    matchConstraints: {
      namespaceSelector: {
        matchExpressions: [
          { key: NAMESPACE_NAME_LABEL, operator: 'NotIn', values: excludedNamespaces },
        ],
      },
      resourceRules: subject.kinds.map(resourceOf).map(({ group, version, plural }) => ({
        apiGroups: [group],
        apiVersions: [version],
        resources: [plural],
        operations: ['CREATE', 'UPDATE'],
      })),
    },
    matchConditions: [{ name: 'changes-spec', expression: CHANGES_SPEC }],
  };
}
