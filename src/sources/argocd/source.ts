import { Unseen } from '../../base/unseen.ts';
import { unseenObject } from '../../kube/objects/object.ts';
import type { Source } from '../source.ts';

const NOT_FOLLOWED = new Unseen(
  'release-not-followed',
  'Argo CD Applications, which were not followed',
);

export const argoCd: Source = {
  follow(object, around, context) {
    if (object.group !== 'argoproj.io') return [];
    if (object.kind === 'Application')
      return import('./application.ts').then(({ leadsOfApplication }) =>
        leadsOfApplication(object, around, context),
      );
    if (object.kind === 'ApplicationSet') return [unseenObject(object, NOT_FOLLOWED)];
    return [];
  },
};
