import { EmbeddedFile } from '../../base/embedded.ts';
import { Field } from '../../base/field.ts';
import { InputError } from '../../base/problem.ts';
import { locationOf } from '../../base/source-file.ts';
import { EmbeddedOrigin } from '../../yaml/embedded-origin.ts';
import { splitDocuments } from '../../yaml/split-documents.ts';
import { ignoringBadInput } from '../best-effort.ts';

/**
 * Parses a string that holds YAML, such as `helm.values`, so that its fields lead back to their lines.
 * @throws InputError
 */
export function documentsIn(holder: Field): Field[] {
  const file = new EmbeddedFile(String(holder.key), holder);
  const documents = ignoringBadInput(() =>
    splitDocuments(file).map(
      (document) => new Field(document.parse().value, new EmbeddedOrigin(file, document)),
    ),
  );
  if (documents) return documents.filter(({ isSet }) => isSet);
  throw new InputError(`The text of ${file.name} is not valid YAML.`, locationOf(holder.locate()));
}
