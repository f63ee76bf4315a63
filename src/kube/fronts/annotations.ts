import { annotationPattern } from '../objects/annotation-pattern.ts';

/** The annotations of routes and Services that decide what stands in front of a workload. */
export const FRONT_ANNOTATIONS = [
  'alb.ingress.kubernetes.io/(target-type|load-balancer-attributes)',
  'cloud.google.com/neg',
  'ingressclass.kubernetes.io/is-default-class',
  'kubernetes.io/ingress.class',
  'nginx.ingress.kubernetes.io/(service-upstream|connection-proxy-header|proxy-http-version)',
  'service.beta.kubernetes.io/aws-load-balancer-(type|nlb-target-type)',
  'traefik.ingress.kubernetes.io/service.(nativelb|serverstransport)',
];

const FRONT_ANNOTATION = annotationPattern(FRONT_ANNOTATIONS);

export function decidesFront(annotation: string): boolean {
  return FRONT_ANNOTATION.test(annotation);
}
