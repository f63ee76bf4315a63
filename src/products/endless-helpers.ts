import { parseImageReference } from '../kube/objects/image-reference.ts';
import { productOf } from './products.ts';

/** A program that runs beside an application, and does not exit by itself. */
export interface EndlessHelper {
  /** Whether a neighbour has no way to end it, other than by a signal or one that its flags turn on. */
  readonly isUnstoppable: boolean;
  /** Matches its program, for a container that names it as its command. */
  readonly program?: RegExp;
}

const HELPERS: readonly (readonly [image: RegExp, helper: EndlessHelper])[] = [
  // Google's proxies serve /quitquitquit only with the flag of that name, as their READMEs say.
  [
    /^(cloud-?sql-proxy|gce-proxy|alloydb-auth-proxy)$/,
    { isUnstoppable: true, program: /^(cloud[-_]sql[-_]proxy|alloydb-auth-proxy)$/ },
  ],
  [
    /^(pgbouncer|proxysql|envoy(-alpine|-distroless)?|proxyv2|oauth2[-_]proxy|aws-sigv4-proxy|daprd)$/,
    { isUnstoppable: false, program: /^(pgbouncer|proxysql|envoy|oauth2[-_]proxy|daprd)$/ },
  ],
  [
    /^(fluent-bit|fluentd|promtail|opentelemetry-collector(-contrib|-k8s)?|jaeger-agent|aws-xray-daemon|statsd-exporter)$/,
    { isUnstoppable: false, program: /^(fluent-bit|fluentd|promtail|otelcol.*)$/ },
  ],
];

/** @param hasArguments Whether the container gives any. With them, a database's image may run a client. */
export function endlessHelperOf(image: string, hasArguments: boolean): EndlessHelper | undefined {
  const { name, tag = '' } = parseImageReference(image);
  const known = HELPERS.find(([pattern]) => pattern.test(name))?.[1];
  if (known || hasArguments) return known;
  const isServer = productOf(image) !== undefined || (name === 'docker' && tag.includes('dind'));
  return isServer ? { isUnstoppable: false } : undefined;
}
