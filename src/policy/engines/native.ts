import { nameOf } from '../guard.ts';
import { resourceOf } from '../kinds.ts';
import { type Engine, metadataOf } from './engine.ts';
import { matchingOf, VALIDATION_ACTIONS } from './matching.ts';
import { programOf } from './program.ts';

const apiVersion = 'admissionregistration.k8s.io/v1';

/** Evaluates the policy once for each object of its `paramKind` in the request's namespace. */
const EVERY_OTHER = { selector: {}, parameterNotFoundAction: 'Allow' };

export const native: Engine = {
  comparesObjects: true,
  ownNamespaces: [],
  notes: [
    'Needs Kubernetes 1.30 or later. Tested on a real 1.34 API server.',
    'To switch these off for a while, apply them with --action audit. If they are deleted and applied again, the API server compares with out-of-date objects until it restarts (kubernetes/kubernetes#130887).',
  ],

  manifestsOf(guard, enforcement) {
    const { other } = guard;
    const metadata = metadataOf(nameOf(guard), guard);
    return [
      {
        apiVersion,
        kind: 'ValidatingAdmissionPolicy',
        metadata,
        spec: {
          ...(other && {
            paramKind: { apiVersion: resourceOf(other.kind).apiVersion, kind: other.kind },
          }),
          ...matchingOf(guard, enforcement),
          ...programOf(guard, other && '[dyn(params)]'),
        },
      },
      {
        apiVersion,
        kind: 'ValidatingAdmissionPolicyBinding',
        metadata,
        spec: {
          policyName: metadata.name,
          ...(other && { paramRef: EVERY_OTHER }),
          validationActions: [VALIDATION_ACTIONS[enforcement.action]],
        },
      },
    ];
  },
};
