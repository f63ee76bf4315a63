import type { TemplateLanguage } from '../../../yaml/edit/editable-document.ts';
import { ACTION, blockKeywordOf } from '../template-lines.ts';

const MARK = '\0';
const LINE_OF_ACTIONS = /^[ \t]*\0[\0 \t]*$/gm;
/** Matches `labels: {{- include "labels" . | nindent 4 }}` when more entries follow below it. */
const KEY_WITH_FIRST_ENTRIES = /^( *)[\w./-]+: *\0+(?=[ \t\r\n]*\n\1(?:- | +[^\s#]))/gm;
const ITEM_WITH_FIRST_ENTRIES = /^( *)- +\0+(?=[ \t\r\n]*\n\1 +[\w./-]+:)/gm;

const blanked = (text: string) => text.replaceAll(MARK, ' ');

/** A line of actions reads as a blank line, and an action within a line as a word. */
export const GO_TEMPLATE: TemplateLanguage = {
  mask: (text) =>
    text
      .replaceAll(ACTION, (action) => action.replaceAll(/[^\r\n]/g, MARK))
      .replaceAll(LINE_OF_ACTIONS, blanked)
      .replaceAll(KEY_WITH_FIRST_ENTRIES, blanked)
      .replaceAll(ITEM_WITH_FIRST_ENTRIES, blanked)
      .replaceAll(MARK, 'x'),

  isUnconditional(text) {
    let depth = 0;
    for (const [action] of text.matchAll(ACTION)) {
      const keyword = blockKeywordOf(action);
      if (keyword === undefined) continue;
      if (depth === 0 && (keyword === 'else' || keyword === 'end')) return false;
      if (keyword !== 'else') depth += keyword === 'end' ? -1 : 1;
    }
    return depth === 0;
  },
};

/** Reads a template whose arms do not make one YAML document together. Each `else` arm reads as logic. */
export const FIRST_ARMS: TemplateLanguage = {
  ...GO_TEMPLATE,
  mask(text) {
    const open: (number | undefined)[] = [];
    let masked = GO_TEMPLATE.mask(text);
    for (const { 0: action, index } of text.matchAll(ACTION)) {
      const keyword = blockKeywordOf(action);
      if (keyword === undefined) continue;
      const start = keyword === 'else' || keyword === 'end' ? open.pop() : undefined;
      if (keyword !== 'end') open.push(keyword === 'else' ? (start ?? index) : undefined);
      else if (start !== undefined && text.slice(start, index).includes('\n')) {
        const arm = masked.slice(start, index).replaceAll(/[^\r\n]/g, ' ');
        masked = masked.slice(0, start) + arm + masked.slice(index);
      }
    }
    return masked;
  },
};
