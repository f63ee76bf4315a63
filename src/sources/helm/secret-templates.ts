/** Empties a template that makes only Secrets, which no rule reads. Any other text is returned as it is. */
export function unlessOnlySecrets(template: string): string {
  const kinds = [...template.matchAll(/^kind: *["']?(\S*?)["']?\s*$/gm)].map(([, kind]) => kind);
  const isOnlySecrets =
    kinds.length > 0 &&
    kinds.length === template.match(/^kind:/gm)?.length &&
    kinds.every((kind) => kind === 'Secret');
  // Other templates may need what this one defines.
  return isOnlySecrets && !/\{\{-?\s*define\b/.test(template) ? '' : template;
}
