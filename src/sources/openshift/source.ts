import { Unseen } from '../../base/unseen.ts';
import { unfollowedSource } from '../not-followed.ts';

export const openShift = unfollowedSource(
  ['Template.template.openshift.io'],
  new Unseen('not-rendered', 'OpenShift Templates; pipe `oc process` to `seatrial check -`'),
);
