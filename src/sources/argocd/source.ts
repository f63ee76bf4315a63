import type { Source } from '../source.ts';

export const argoCd: Source = {
  follow(object, around, context) {
    if (object.group !== 'argoproj.io') return [];
    if (object.kind === 'Application')
      return import('./application.ts').then(({ leadsOfApplication }) =>
        leadsOfApplication(object, around, context),
      );
    if (object.kind === 'ApplicationSet')
      return import('./application-set/source.ts').then(({ leadsOfApplicationSet }) =>
        leadsOfApplicationSet(object, around, context),
      );
    return [];
  },
  loadEditor: async () => (await import('./application-set/set-editor.ts')).setEditor,
};
