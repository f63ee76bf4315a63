import { Unseen } from '../../base/unseen.ts';

const notFollowed = (reason: string) => new Unseen('release-not-followed', reason);

export const RELEASE_NOT_FOLLOWED = notFollowed(
  'Flux HelmReleases, whose charts were not rendered',
);
export const KUSTOMIZATION_NOT_FOLLOWED = notFollowed('Flux Kustomizations that name no source');
export const SOURCE_ABSENT = notFollowed('Flux objects whose sources are not among the files');
export const SOURCE_ASSEMBLED = notFollowed(
  'Flux objects whose files a controller puts together from several places',
);
export const PATH_ABSENT = notFollowed('Flux objects whose paths are not in their sources');
export const PLACE_UNKNOWN = notFollowed(
  'Flux objects whose paths or addresses hold a variable that is not known',
);
