import { Unseen } from '../../base/unseen.ts';
import { onlyNaming } from '../not-followed.ts';

export const argoCd = onlyNaming(
  ['Application.argoproj.io', 'ApplicationSet.argoproj.io'],
  new Unseen('release-not-followed', 'Argo CD Applications, which were not followed'),
);
