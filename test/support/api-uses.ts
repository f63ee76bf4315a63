// The ways in which an input can show that an API version is in use.
export const object = (apiVersion: string, kind: string, targetVersion?: number) => ({
  yaml: `apiVersion: ${apiVersion}\nkind: ${kind}`,
  targetVersion,
});

export const liveIngress = (apiVersion: string, metadata = '') =>
  `{ apiVersion: ${apiVersion}, kind: Ingress, metadata: { uid: a, ${metadata} } }`;
export const LAST_APPLIED = `kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"extensions/v1beta1"}'`;
export const RELEASE = `
  apiVersion: seatrial.dev/v1
  kind: StoredRelease
  spec: { objects: [{ apiVersion: extensions/v1beta1, kind: Ingress, name: shop }] }`;
