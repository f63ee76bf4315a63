import { remembered } from '../../base/collections.ts';

export interface ImageReference {
  /** The repository as written, with its registry and path, such as "gcr.io/shop/web". */
  readonly repository: string;
  /** The last part of the repository, such as "web". */
  readonly name: string;
  readonly tag: string | undefined;
}

export const parseImageReference = remembered((image): ImageReference => {
  const digestAt = image.indexOf('@');
  const tagged = digestAt === -1 ? image : image.slice(0, digestAt);
  const [, repository = tagged, tag] =
    /^(.*):([\w.-]+|\$\{[^}]*\}[\w.-]*|\$\w+)$/.exec(tagged) ?? [];
  return { repository, name: repository.slice(repository.lastIndexOf('/') + 1), tag };
});
