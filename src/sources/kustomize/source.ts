import type { Source } from '../source.ts';
import { KUSTOMIZATION_FILES } from './file-names.ts';

export const kustomize: Source = {
  async discover(files, context) {
    const folders = files.foldersWith(...KUSTOMIZATION_FILES);
    return folders.length > 0
      ? (await import('./jobs.ts')).jobsForOverlays(folders, files, context)
      : [];
  },
  loadEditor: async () => (await import('./overlay-editor.ts')).overlayEditor,
};
