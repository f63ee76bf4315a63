import { nameOf } from '../guard.ts';
import { resourceOf } from '../kinds.ts';
import { type Engine, metadataOf } from './engine.ts';
import { CHANGES_SPEC, programOf } from './program.ts';

const ENFORCEMENT_ACTIONS = { warn: 'warn', audit: 'dryrun', deny: 'deny' } as const;

export const gatekeeper: Engine = {
  // Gatekeeper can only read other objects from Rego, not from CEL.
  comparesObjects: false,
  ownNamespaces: ['gatekeeper-system'],
  notes: [
    'Needs Gatekeeper 3.18 or later. Apply this twice: the kind of a constraint exists only once Gatekeeper has read its template.',
    'The templates were tested only against the schema of their CRD, and the constraints not at all: no Gatekeeper has run them.',
  ],

  manifestsOf(guard, { action, excludedNamespaces }) {
    const name = nameOf(guard);
    const kind = name.replaceAll(/(?:^|-)(.)/g, (_, first: string) => first.toUpperCase());
    const { variables, validations } = programOf(guard);
    const source = {
      failurePolicy: 'Ignore',
      variables,
      // The match condition is inlined, because Gatekeeper's source spells that key in the singular
      // and Kubernetes in the plural.
      validations: validations.map((each) => ({
        ...each,
        expression: `!(${CHANGES_SPEC}) || ${each.expression}`,
      })),
    };
    return [
      {
        apiVersion: 'templates.gatekeeper.sh/v1',
        kind: 'ConstraintTemplate',
        metadata: metadataOf(kind.toLowerCase(), guard),
        spec: {
          crd: { spec: { names: { kind } } },
          targets: [
            {
              target: 'admission.k8s.gatekeeper.sh',
              code: [{ engine: 'K8sNativeValidation', source }],
            },
          ],
        },
      },
      {
        apiVersion: 'constraints.gatekeeper.sh/v1beta1',
        kind,
        metadata: metadataOf(name, guard),
        spec: {
          enforcementAction: ENFORCEMENT_ACTIONS[action],
          match: {
            kinds: guard.subject.kinds.map((each) => ({
              apiGroups: [resourceOf(each).group],
              kinds: [each],
            })),
            excludedNamespaces,
          },
        },
      },
    ];
  },
};
