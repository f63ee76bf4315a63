import { Unseen } from '../../base/unseen.ts';
import { typeOf, unseenObject } from '../../kube/objects/object.ts';
import type { Source } from '../source.ts';

const RELEASE = new Unseen(
  'release-not-followed',
  'Flux HelmReleases, whose charts were not rendered',
);
const OTHER_SOURCE = new Unseen(
  'not-rendered',
  'Flux Kustomizations, whose sources were not followed',
);

export const flux: Source = {
  follow(object) {
    switch (typeOf(object)) {
      case 'HelmRelease.helm.toolkit.fluxcd.io':
      case 'HelmRelease.helm.fluxcd.io':
        return [unseenObject(object, RELEASE)];
      case 'Kustomization.kustomize.toolkit.fluxcd.io': {
        // By Flux's convention, the source named flux-system is the repository itself, whose folders we read.
        const isOwn = object.field.get('spec', 'sourceRef', 'name').value === 'flux-system';
        return isOwn ? [] : [unseenObject(object, OTHER_SOURCE)];
      }
      default:
        return [];
    }
  },
};
