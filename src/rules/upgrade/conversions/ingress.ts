import { type Change, move, rename, set, setIfAbsent } from '../../../base/change.ts';
import type { Field } from '../../../base/field.ts';
import { isPlaceholder } from '../../../base/placeholder.ts';
import type { KubeObject } from '../../../kube/objects/object.ts';

/** Converts to v1. Returns undefined if a port is a placeholder, which may be a number or name. */
export function convertIngress({ field }: KubeObject): Change[] | undefined {
  const spec = field.get('spec');
  const paths = spec
    .get('rules')
    .items()
    .flatMap((rule) => rule.get('http', 'paths').items());
  const backends = [spec, ...paths].map((holder) => holder.get('backend'));
  if (backends.some((backend) => isPlaceholder(backend.get('servicePort').value))) return undefined;
  return [
    ...backends.flatMap(convertBackend),
    ...rename(spec.get('backend'), 'defaultBackend'),
    ...paths.flatMap((path) =>
      setIfAbsent(path.get('pathType'), 'ImplementationSpecific', 'backend'),
    ),
  ];
}

function convertBackend(backend: Field): Change[] {
  const [service, port] = [backend.get('service'), backend.get('servicePort')];
  // No port can have digits alone for a name, so the quotes were a slip.
  const isQuotedNumber = /^\d+$/.test(port.text() ?? '');
  const isName = typeof port.value === 'string' && !isQuotedNumber;
  return [
    ...move(backend.get('serviceName'), service.get('name')),
    ...(isQuotedNumber ? [set(port, Number(port.value))] : []),
    ...move(port, service.get('port', isName ? 'name' : 'number')),
  ];
}
