import { type Cel, quoted } from '../cel/syntax.ts';
import { nameOf } from '../guard.ts';
import { type Kind, resourceOf } from '../kinds.ts';
import { type Engine, metadataOf } from './engine.ts';
import { matchingOf, VALIDATION_ACTIONS } from './matching.ts';
import { programOf } from './program.ts';

export const kyverno: Engine = {
  comparesObjects: true,
  ownNamespaces: ['kyverno'],
  notes: [
    'Needs Kyverno 1.17 or later. Tested against its CRD and with its 1.17 CLI, but not with its admission controller.',
  ],

  manifestsOf(guard, enforcement) {
    return [
      {
        apiVersion: 'policies.kyverno.io/v1',
        kind: 'ValidatingPolicy',
        metadata: metadataOf(nameOf(guard), guard),
        spec: {
          validationActions: [VALIDATION_ACTIONS[enforcement.action]],
          ...matchingOf(guard, enforcement),
          ...programOf(guard, guard.other && everyOther(guard.other.kind)),
        },
      },
    ];
  },
};

/**
 * Lists the other objects from the API server, since a ValidatingPolicy has no parameters. CEL can
 * only iterate over that list through `dyn`.
 */
function everyOther(kind: Kind): Cel {
  const { apiVersion, plural } = resourceOf(kind);
  return `dyn(resource.List(${quoted(apiVersion)}, ${quoted(plural)}, object.metadata.namespace).items)`;
}
