import { typeOf, unseenObject } from '../../kube/objects/object.ts';
import type { Source } from '../source.ts';
import { KUSTOMIZATION_NOT_FOLLOWED, RELEASE_NOT_FOLLOWED } from './reasons.ts';

export const flux: Source = {
  follow(object, around, context) {
    switch (typeOf(object)) {
      case 'HelmRelease.helm.fluxcd.io':
        return [unseenObject(object, RELEASE_NOT_FOLLOWED)];
      case 'HelmRelease.helm.toolkit.fluxcd.io':
        if (object.isLive) return [unseenObject(object, RELEASE_NOT_FOLLOWED)];
        return import('./helm-release.ts').then(({ followHelmRelease }) =>
          followHelmRelease(object, around, context),
        );
      case 'Kustomization.kustomize.toolkit.fluxcd.io':
        // What a Kustomization in a cluster has applied is in that cluster too.
        if (object.isLive) return [];
        if (!object.field.get('spec', 'sourceRef').isSet)
          return [unseenObject(object, KUSTOMIZATION_NOT_FOLLOWED)];
        return import('./kustomization.ts').then(({ followKustomization }) =>
          followKustomization(object, around, context),
        );
      default:
        return [];
    }
  },
  loadEditor: async () => ({
    ...(await import('./patched-editor.ts')).patchedEditor,
    beforeSubstitution: (await import('./before-substitution.ts')).beforeSubstitution,
  }),
};
