import { imageNamed } from '../container/bases.ts';
import type { Image } from '../container/image.ts';
import { overlay } from '../container/overlay.ts';
import type { InspectedUnit } from '../inventory/containers.ts';
import type { Container } from '../kube/pods/container.ts';
import type { Pod } from '../kube/pods/pod.ts';

/** Returns a container's image with the pod's command, variables and mounts, even if it was not inspected. */
export function configuredImageOf(
  container: Container,
  pod: Pod,
  { inventory, images }: InspectedUnit,
): Image {
  return (
    images.of(container)?.image ??
    overlay(
      imageNamed({ value: container.image, at: container.field.get('image') }, []),
      container,
      pod,
      (name) => inventory.configMapData(pod.namespace, name),
    )
  );
}
