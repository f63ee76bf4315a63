import { join } from 'node:path';
import { readObject } from '../../src/kube/objects/object.ts';
import { applicationsOf } from '../../src/sources/argocd/application-set/applications.ts';
import { Templating } from '../../src/sources/argocd/application-set/templating.ts';
import type { NotExpanded } from '../../src/sources/argocd/application-set/unknown.ts';
import { LoadContext } from '../../src/sources/context.ts';
import { configOf } from '../../src/workspace/options.ts';
import { NO_SETTINGS } from '../../src/workspace/settings/settings.ts';
import { parseSingleDocument } from '../../src/yaml/split-documents.ts';
import { project } from './project.ts';

export const REPOSITORY = 'https://git.test/shop/deploy.git';
const TYPE = { apiVersion: 'argoproj.io/v1alpha1', kind: 'ApplicationSet' };

/** A set named web, whose Applications get this name and deploy this path. */
export function applicationSet(generator: object, name: string, more: object = {}, path = 'web') {
  const server = 'goTemplate' in more ? '{{.server}}' : '{{server}}';
  const template = {
    metadata: { name },
    spec: { source: { repoURL: REPOSITORY, path }, destination: { server, namespace: 'shop' } },
  };
  const spec = { generators: [generator], template, ...more };
  return JSON.stringify({ ...TYPE, metadata: { name: 'web' }, spec }, undefined, 2);
}

/** Expands a set without following its Applications. */
export async function expanded(generator: object, name: string, more?: object, files = {}) {
  const cwd = project({ ...files, 'set.json': applicationSet(generator, name, more) });
  const context = new LoadContext(configOf({ cwd, advice: false }, NO_SETTINGS).load);
  const set = readObject(parseSingleDocument(context.read(join(cwd, 'set.json'))), TYPE, 'argocd');
  const unit = { name: '.', objects: [set] };
  const gaps: NotExpanded[] = [];
  const applications = await applicationsOf({
    set,
    context,
    gaps,
    around: { unit, environment: 'default', find: () => undefined, ofType: () => [] },
    templating: new Templating(set.field.get('spec')),
    work: { rows: 0 },
  });
  const names = applications.map(({ field }) => field.valueAt('metadata', 'name'));
  return { applications, names, gaps };
}
