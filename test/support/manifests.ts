import { dump } from 'js-yaml';
import { isMapping } from '../../src/base/field.ts';
import { SourceFile } from '../../src/base/source-file.ts';
import { splitDocuments } from '../../src/yaml/split-documents.ts';

const template = (app, container = {}) => ({
  metadata: { labels: { app } },
  spec: { containers: [{ name: app, image: `example.com/${app}:1`, ...container }] },
});
const controller = (app) => ({
  apiVersion: 'apps/v1',
  spec: {
    selector: { matchLabels: { app } },
    template: template(app, { ports: [{ containerPort: 8080 }] }),
  },
});
const job = (app) => ({ template: merge(template(app), { spec: { restartPolicy: 'Never' } }) });

const DEFAULTS = {
  Deployment: controller,
  StatefulSet: controller,
  DaemonSet: controller,
  ReplicaSet: controller,
  Rollout: (app) => ({ ...controller(app), apiVersion: 'argoproj.io/v1alpha1' }),
  Job: (app) => ({ apiVersion: 'batch/v1', spec: job(app) }),
  CronJob: (app) => ({
    apiVersion: 'batch/v1',
    spec: { schedule: '@daily', jobTemplate: { spec: job(app) } },
  }),
  Pod: (app) => template(app),
  Service: (app) => ({ spec: { selector: { app }, ports: [{ port: 80, targetPort: 8080 }] } }),
  PodDisruptionBudget: (app) => ({
    apiVersion: 'policy/v1',
    spec: { selector: { matchLabels: { app } } },
  }),
  HorizontalPodAutoscaler: (name) => ({
    apiVersion: 'autoscaling/v2',
    spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name }, maxReplicas: 10 },
  }),
  ScaledObject: (name) => ({ apiVersion: 'keda.sh/v1alpha1', spec: { scaleTargetRef: { name } } }),
  Ingress: (name) => ({
    apiVersion: 'networking.k8s.io/v1',
    spec: { defaultBackend: { service: { name, port: { number: 80 } } } },
  }),
  MutatingWebhookConfiguration: () => ({ apiVersion: 'admissionregistration.k8s.io/v1' }),
  ValidatingWebhookConfiguration: () => ({ apiVersion: 'admissionregistration.k8s.io/v1' }),
};

/** Selectors, labels and ports are replaced whole; containers merge by name; null removes a key. */
function merge(base, patch, key = '') {
  if (key === 'containers' && Array.isArray(patch)) {
    return patch.map((item) =>
      merge(
        base?.find(({ name }) => name === item?.name) ?? { image: 'example.com/other:1' },
        item,
      ),
    );
  }
  if (!isMapping(patch) || !isMapping(base) || key === 'selector' || key === 'labels') return patch;
  const merged = { ...base };
  for (const [name, value] of Object.entries(patch)) {
    if (value === null) delete merged[name];
    else merged[name] = merge(base[name], value, name);
  }
  return merged;
}

/**
 * Completes YAML that gives only the fields that matter. An object is named `web` unless it says
 * otherwise, and its pods, container, selector and target all go by its name.
 */
export function objectsOf(fragments: string) {
  return splitDocuments(new SourceFile('fragments', dedent(fragments)))
    .map((document) => document.parse().value)
    .filter(isMapping)
    .map((fragment: any) => {
      const name = fragment.metadata?.name ?? 'web';
      const base = { apiVersion: 'v1', kind: fragment.kind, metadata: { name } };
      return merge(merge(base, DEFAULTS[fragment.kind]?.(name) ?? {}), fragment);
    });
}

/** The same, as the text of a manifest file. */
export function manifests(fragments: string) {
  return objectsOf(fragments)
    .map((object) => dump(object, { noRefs: true, lineWidth: -1 }))
    .join('---\n');
}

export function dedent(text: string) {
  const indent = /^( *)\S/m.exec(text)?.[1]?.length ?? 0;
  return `${text.replaceAll(new RegExp(`^ {0,${indent}}`, 'gm'), '').trim()}\n`;
}
