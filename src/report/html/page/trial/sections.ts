import type { Cell, Reason, Section, Tone } from '../../trial-page.ts';
import { type Child, html } from '../dom.ts';
import { paged } from '../paged.ts';
import { badge, command, remarkList, section, sign, table } from '../parts.ts';
import { prose } from '../words.ts';

export function sectionOf(content: Section): Child {
  const body = bodyOf(content);
  return body && section(content.title, '', body);
}

function bodyOf(content: Section): Child {
  if ('rows' in content) {
    const { columns } = content;
    // On a phone a row is a stack, in which each cell after the first names its column.
    const rows = content.rows.map((row) =>
      row.map((cell, at) => html('span', { 'data-column': at > 0 && columns[at] }, cellOf(cell))),
    );
    return rows.length > 0 && html('div', { class: 'stacks' }, table('rows', columns, rows));
  }
  if ('points' in content) {
    const remarks = content.points.map((text) => ({ text, places: [] }));
    return remarks.length > 0 && remarkList(remarks, 'points', 25);
  }
  if (content.reasons.length === 0) return undefined;
  return paged(content.reasons, { size: 15, noun: 'reasons' }, (shown) =>
    html(
      'ul',
      { class: 'rows' },
      shown.map((reason) => reasonOf(reason, content.tone)),
    ),
  );
}

function cellOf(cell: Cell): Child {
  return typeof cell === 'object' ? badge(cell.tone, cell.text) : prose(String(cell));
}

function reasonOf({ text, details = [], output, fix, rule }: Reason, tone: Tone): HTMLElement {
  return html(
    'li',
    { class: 'reason' },
    sign(tone),
    html(
      'div',
      {},
      html('p', { class: 'message' }, prose(text)),
      details.map((detail) => html('p', { class: 'muted' }, prose(detail))),
      output && html('pre', { class: 'output' }, output.join('\n')),
      fix && html('p', {}, html('strong', {}, 'Fix: '), prose(fix)),
      rule && html('p', {}, command(`seatrial explain ${rule}`)),
    ),
  );
}
