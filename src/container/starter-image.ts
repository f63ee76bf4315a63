import type { Container } from '../kube/pods/container.ts';
import type { Workload } from '../kube/workloads/workload.ts';

/** The images that `helm create` has put into a new chart, today and in earlier releases. */
const STARTER_IMAGES = new Set(['nginx:1.16.0', 'nginx:stable']);
const NGINX_FOLDER = /^\/(etc|usr\/share)\/nginx(\/|$)/;
const NGINX_PORT = 80;

/**
 * Whether a chart still names the image that `helm create` gave it, and shows no wish to run nginx.
 * Pipelines replace that image with `--set image.repository`, which no file of the chart shows.
 */
export function hasStarterImage({ image, name, field }: Container, { object }: Workload): boolean {
  if (!STARTER_IMAGES.has(image) || object.isLive || name.includes('nginx')) return false;
  const mounts = field.get('volumeMounts').items();
  return (
    object.field.get('metadata', 'labels', 'helm.sh/chart').isSet &&
    !mounts.some((mount) => NGINX_FOLDER.test(mount.get('mountPath').text() ?? ''))
  );
}

/** Whether the starter image must be replaced, since the container has a port or a command that is not nginx's. */
export function mustReplaceImage(container: Container, workload: Workload): boolean {
  if (!hasStarterImage(container, workload)) return false;
  const { field, ports } = container;
  const command = ['command', 'args'].flatMap((key) => field.get(key).texts());
  if (command.length > 0) return !command.some((word) => word.includes('nginx'));
  return ports.length > 0 && ports.every(({ number }) => number !== NGINX_PORT);
}
