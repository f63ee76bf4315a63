import { Unseen } from '../../base/unseen.ts';
import { unfollowedSource } from '../not-followed.ts';

export const k3s = unfollowedSource(
  ['HelmChart.helm.cattle.io'],
  new Unseen('not-rendered', 'Charts that a controller installs, which were not rendered'),
);
