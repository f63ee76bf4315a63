export interface ImageReference {
  /** With its registry and path, as written: "gcr.io/shop/web". */
  readonly repository: string;
  /** The last part of the repository: "web". */
  readonly name: string;
  readonly tag: string | undefined;
}

export function parseImageReference(image: string): ImageReference {
  const [tagged = ''] = image.split('@');
  const [, repository = tagged, tag] =
    /^(.*):([\w.-]+|\$\{[^}]*\}[\w.-]*|\$\w+)$/.exec(tagged) ?? [];
  return { repository, name: repository.slice(repository.lastIndexOf('/') + 1), tag };
}
