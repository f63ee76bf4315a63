/** Control characters that JSON allows unescaped, but that a terminal would act on. */
const TERMINAL_CONTROLS = /[\u007f-\u009f\u2028\u2029]/g;

export function formatJson(result: unknown): string {
  const escape = (character: string) =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${JSON.stringify(result, undefined, 2).replaceAll(TERMINAL_CONTROLS, escape)}\n`;
}
