import { Unseen } from '../../base/unseen.ts';
import { onlyNaming } from '../not-followed.ts';

export const k3s = onlyNaming(
  ['HelmChart.helm.cattle.io'],
  new Unseen('not-rendered', 'Charts that a controller installs, which were not rendered'),
);
