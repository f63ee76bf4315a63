const object = (apiVersion: string, kind: string, name: string, body: object) =>
  `---\n${JSON.stringify({ apiVersion, kind, metadata: { name, namespace: 'flux-system' }, ...body })}\n`;

export const OWN_SOURCE = { kind: 'GitRepository', name: 'flux-system' };

export const fluxKustomization = (name: string, spec: object) =>
  object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, {
    spec: { sourceRef: OWN_SOURCE, ...spec },
  });

export const helmRelease = (name: string, spec: object) =>
  object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, { spec });

export const fluxSource = (kind: string, name: string, spec: object) =>
  object('source.toolkit.fluxcd.io/v1', kind, name, { spec });

export const artifactGenerator = (spec: object) =>
  object('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', 'all', { spec });

export const stored = (kind: 'ConfigMap' | 'Secret', name: string, data: object) =>
  object('v1', kind, name, { data });

export const ENCRYPTED = 'ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]';
