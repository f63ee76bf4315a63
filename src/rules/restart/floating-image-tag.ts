import { isPlaceholder } from '../../base/placeholder.ts';
import { mustReplaceImage } from '../../container/starter-image.ts';
import type { InspectedUnit } from '../../inventory/containers.ts';
import { parseImageReference } from '../../kube/objects/image-reference.ts';
import type { Container } from '../../kube/pods/container.ts';
import { declaredClaimsOf } from '../../kube/pods/storage.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { spansDataFormats } from '../../products/data-layouts.ts';
import { productOf } from '../../products/products.ts';
import { isPublicImage } from '../../sources/images/public-images.ts';
import { defineRule, mark, type Report } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { volumeMountsOf } from './volume-mounts.ts';

/** Tags that name a channel or a variant, and no version. */
const CHANNEL =
  /^(latest|stable|lts|main|master|edge|nightly|release|mainline|alpine|slim|management|community|enterprise|apache|fpm|bookworm|bullseye|trixie)(-(?!pg\d)[a-z]+\d{0,2})*$/;
/** Images of tools, which read no data of their own from a volume. */
const TOOL = /^(busybox|alpine|ubuntu|debian|bash|curl|kubectl|nginx.*|httpd|os-shell)$/;

export const floatingImageTag = defineRule({
  id: 'floating-image-tag',
  operation: 'restart',
  stake: 'uptime',
  scope: 'long-running',
  needs: ['volumes', 'image'],
  breaks: 'pod-starts',
  mightFire: (workload) => workload.isLongRunning && declaredClaimsOf(workload).length > 0,
  severities: ['warning', 'advice'],
  what: 'An image has no digest and a tag that moves between versions, such as `latest`, `stable` or `mysql:8`. It is a warning for a container that keeps data on a claim. Images that are built here are not judged, since a pipeline sets their tags.',
  why: 'A restart or a new node pulls whatever the tag means that day. A new major version then refuses the old data, as PostgreSQL does, or converts it with no way back.',
  example: `
  kind: StatefulSet
  spec:
    volumeClaimTemplates:
      - metadata: {name: data}
    template:
      spec:
        containers:
          - name: web
-           image: mongo:latest
+           image: mongo:7.0
            volumeMounts:
              - {name: data, mountPath: /data/db}`,
  fix: { note: 'Only the running pod can tell which version wrote the data. Pin that one.' },

  *check(unit) {
    for (const workload of unit.inventory.workloads) {
      if (!workload.isLongRunning) continue;
      if (unit.skipsAdvice && declaredClaimsOf(workload).length === 0) continue;
      for (const container of workload.pod.containers) {
        if (
          hasFloatingTag(container, unit) &&
          unit.inventory.hasPods(workload) &&
          !mustReplaceImage(container, workload)
        )
          yield reportOn(container, workload);
      }
    }
  },
});

function hasFloatingTag(container: Container, { images }: InspectedUnit): boolean {
  const { image, field } = container;
  if (image === '' || image.includes('@') || isPlaceholder(image)) return false;
  if (field.valueAt('imagePullPolicy') === 'Never' || images.of(container)?.isBuiltHere)
    return false;
  const { tag, repository } = parseImageReference(image);
  // A bare name that nobody publishes is there for Kustomize or Skaffold to replace.
  if (tag === undefined) return repository.includes('/') || isPublicImage(image);
  if (CHANNEL.test(tag)) return true;
  const product = /^\d+(-|$)/.test(tag) ? productOf(image) : undefined;
  return product !== undefined && spansDataFormats(product);
}

function reportOn(container: Container, workload: Workload): Report {
  const { image, field } = container;
  const { tag, name } = parseImageReference(image);
  const ownsData =
    productOf(image) ?? (container === workload.pod.containers[0] && !TOOL.test(name));
  const mount = volumeMountsOf(container, workload).find(
    (each) => ownsData && each.lifetime === 'claim' && !each.field.valueAt('readOnly'),
  );
  const policy =
    field.get('imagePullPolicy').text() ?? ((tag ?? 'latest') === 'latest' ? 'Always' : '');
  const when = policy === 'Always' ? 'Any restart' : 'A move to another node';
  const data = mount ? `, on the data that this one left in ${mount.name}` : '';
  return {
    severity: mount ? 'warning' : 'advice',
    object: workload.object,
    message: `${when} can start ${nameOf(workload)} with another version of ${name}${data}.`,
    marks: [
      mark(field.get('image'), tag ? `the tag ${tag} moves` : 'no tag means latest'),
      ...(mount ? [mark(mount.field.get('name'), 'outlives the version that wrote it')] : []),
    ],
    help: 'pin the version that runs now, or its digest',
  };
}
