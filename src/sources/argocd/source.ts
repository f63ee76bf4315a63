import { Unseen } from '../../base/unseen.ts';
import { unfollowedSource } from '../not-followed.ts';

export const argoCd = unfollowedSource(
  ['Application.argoproj.io', 'ApplicationSet.argoproj.io'],
  new Unseen('release-not-followed', 'Argo CD Applications, which were not followed'),
);
