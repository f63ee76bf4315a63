import { Unseen } from '../../base/unseen.ts';
import { onlyNaming } from '../not-followed.ts';

export const openShift = onlyNaming(
  ['Template.template.openshift.io'],
  new Unseen('not-rendered', 'OpenShift Templates; pipe `oc process` to `seatrial check -`'),
);
