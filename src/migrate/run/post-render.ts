import { SourceFile } from '../../base/source-file.ts';
import { splitDocuments } from '../../yaml/split-documents.ts';
import { isSameRef, mappingOf, refOf } from '../objects.ts';
import type { Ref } from '../step.ts';

export interface Adjustment {
  readonly without: readonly Ref[];
  /** The live sizes of workloads whose chart sets `replicas`, which helm would otherwise reset. */
  readonly sizes: readonly { readonly ref: Ref; readonly replicas: number }[];
}

/** Removes some objects from helm's output, and gives some workloads their live size. */
export function postRender(rendered: string, { without, sizes }: Adjustment): string {
  const documents = splitDocuments(new SourceFile('', rendered)).flatMap((document) => {
    const object = document.parse();
    const ref = refOf(object);
    if (!object.isSet || without.some((each) => isSameRef(each, ref))) return [];
    const size = sizes.find((each) => isSameRef(each.ref, ref));
    const spec = object.get('spec');
    if (!size || !spec.get('replicas').isSet) return document.text;
    // The leading comment keeps helm from taking the whole stream for JSON.
    return `# Resized\n${JSON.stringify({ ...mappingOf(object), spec: { ...mappingOf(spec), replicas: size.replicas } })}\n`;
  });
  return documents.map((text) => `---\n${text}\n`).join('');
}
