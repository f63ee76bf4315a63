// Decides what is shown of a line of a Dockerfile, a script, package.json, source code or settings.
import type { Field } from '../../base/field.ts';
import { showAddress } from '../../base/redaction/addresses.ts';
import { showCommand, showScript, showVariable, unquoted } from '../../base/redaction/commands.ts';
import { Mask, type Piece, showPiece, slicePiece, unescaped } from '../../base/redaction/mask.ts';
import { MEMORY_SETTING } from '../../base/redaction/memory-settings.ts';
import { tokensOf } from '../../base/redaction/shell-tokens.ts';
import type { Range, SourceFile } from '../../base/source-file.ts';

const LONGEST_CONTEXT = 4000;
const JSON_STRING = /"(?:\\.|[^"\\])*"?/g;
const BUILD_FILE = /(^|\/)pom\.xml$|\.gradle(\.kts)?$|\.versions\.toml$/;
/** The parts of a Maven or Gradle file that are shown: the syntax, versions, and the names of frameworks. */
const BUILD_WORD =
  /<\/?[\w.-]+>|[\s"'():=]+|\b(id|version|implementation)\b|(?<=["'>:])(\d+\.\d+\.\d+(\.RELEASE)?|(org\.springframework|io\.quarkus|spring-boot|quarkus-)[a-z.-]*)(?=["'<:])/g;
const SOURCE_FILE = /\.([cm]?[jt]sx?|py|go|rb|java|kt|cs|php|rs)$/;
/** The servers' settings that findings are about. A command such as echo or sed may write them. */
const READ_SETTING =
  /\b(pm\.\w+|ping\.path|process_control_timeout|(php_(admin_)?value\[)?memory_limit\]?|listen|(fastcgi|uwsgi)_pass|worker_shutdown_timeout|keepalive_timeout|(data[-_]?dir(ectory)?|dataDir|db[pP]ath|dir|(path\.)?data|log\.dirs?)(?=(?: *= *|:? +)\/)|max[-_]connections|update-notifier|(server\.)?shutdown(?=[=:] ?(?:graceful|immediate)\b)|timeout-per-shutdown-phase|stopsignal)\b\]?(?: *= *|:? +)(\$\{\w+\}|unix:[\w./-]+|[\w.:-]+|\/[\w./-]+)/g;

/** @param holder The field whose value the file is, if it is embedded in a manifest. */
export function redactCodeLine(
  file: SourceFile,
  line: Range,
  marked: Range,
  holder?: Field,
): string {
  const { mask, offset } = maskOfCode(file, line, marked, holder);
  return mask.render({ start: line.start - offset, end: line.end - offset });
}

/** Returns a mask of the line and of those that it continues, and their offset in the file. */
export function maskOfCode(
  file: SourceFile,
  line: Range,
  marked: Range,
  holder?: Field,
): { mask: Mask; offset: number } {
  let offset = Math.max(file.lineAt(line.start).start, line.start - LONGEST_CONTEXT);
  while (
    line.start - offset < LONGEST_CONTEXT &&
    /\\\r?\n$/.test(file.text.slice(Math.max(0, offset - 3), offset))
  )
    offset = file.lineAt(offset - 1).start;
  const mask = new Mask(file.text.slice(offset, line.end));
  const whole = { text: mask.text, start: 0 };
  const mark = { start: marked.start - offset, end: marked.end - offset };
  const name = holder ? String(holder.key) : file.name;
  const isScript =
    typeof holder?.key === 'number' ||
    /\.(ba)?sh$/.test(name) ||
    /^#!.*sh\b/.test(file.text.slice(0, 80));

  if (isScript) showScript(mask, whole);
  else if (name.endsWith('.json')) showJson(mask, mark);
  else if (BUILD_FILE.test(name)) mask.showMatches(BUILD_WORD);
  else if (SOURCE_FILE.test(name)) showSource(mask);
  else if (/^\s*FROM\s/im.test(file.text.slice(0, line.end)))
    showInstruction(mask, whole, /^\s*ENTRYPOINT\s/im.test(file.text));
  else showSettings(mask);
  mask.showMatches(READ_SETTING);
  mask.showMatches(MEMORY_SETTING);
  return { mask, offset };
}

function showInstruction(mask: Mask, line: Piece, hasEntrypoint: boolean): void {
  const [lead = '', word = ''] =
    /^\s*(FROM|USER|STOPSIGNAL|EXPOSE|WORKDIR|COPY|ADD|ENV|ARG|RUN|CMD|ENTRYPOINT|SHELL|HEALTHCHECK|LABEL|VOLUME)\s+/i.exec(
      line.text,
    ) ?? [];
  const instruction = word.toUpperCase();
  const rest = slicePiece(line, lead.length);
  showPiece(mask, line, lead.length);
  if (/^(FROM|USER|STOPSIGNAL|EXPOSE|WORKDIR|COPY)$/.test(instruction))
    showPiece(mask, rest, rest.text.search(/\s#|$/));
  else if (instruction === 'ENV' || instruction === 'ARG') showVariables(mask, rest);
  else if (/^\[\s*(\\\s*)?"/.test(rest.text)) {
    mask.showMatches(/^[^"]*|(?<=")[\s,\\\]]+(?="|$)/g);
    const words = Array.from(rest.text.matchAll(JSON_STRING), ({ 0: text, index }) =>
      stringAt(mask, { text, start: rest.start + index }),
    );
    showCommand(mask, words, instruction === 'CMD' && hasEntrypoint ? 'arguments' : 'program');
  } else showScript(mask, rest);
}

function stringAt(mask: Mask, literal: Piece): Piece {
  const end =
    literal.text.length - (literal.text.slice(1).endsWith(literal.text.charAt(0)) ? 1 : 0);
  showPiece(mask, literal, 1);
  showPiece(mask, slicePiece(literal, end));
  return unescaped(slicePiece(literal, 1, end));
}

function showVariables(mask: Mask, assignments: Piece): void {
  const [lead, name] = /^([\w.-]+)(?:\s+|$)/.exec(assignments.text) ?? [];
  if (lead !== undefined && name !== undefined) {
    showPiece(mask, assignments, lead.length);
    showVariable(mask, name, unquoted(mask, slicePiece(assignments, lead.length)));
    return;
  }
  for (const token of tokensOf(assignments)) {
    const key = token.type === 'word' ? /^[\w.-]+(?==)/.exec(token.text)?.[0] : undefined;
    if (token.type === 'space') showPiece(mask, token);
    if (key === undefined) continue;
    showPiece(mask, token, key.length + 1);
    showVariable(mask, key, unquoted(mask, slicePiece(token, key.length + 1)));
  }
}

/** Shows the keys, and the marked value, which in package.json is a script or a version. */
function showJson(mask: Mask, mark: Range): void {
  for (const { 0: text, index: start } of mask.text.matchAll(
    /"(?:\\.|[^"\\])*"?|[\s{}[\]:,]+|true|false/g,
  )) {
    const end = start + text.length;
    if (!text.startsWith('"') || /^\s*:/.test(mask.text.slice(end, end + 20)))
      mask.show(start, end);
    else {
      const value = stringAt(mask, { text, start });
      if (start >= mark.end || end <= mark.start) continue;
      if (/^(\w+@)?[\d.^~<>=x| ]+$/.test(value.text)) showPiece(mask, value);
      else showScript(mask, value);
    }
  }
}

/** Shows code without its comments and literals, but for modules, small numbers and signals. */
function showSource(mask: Mask): void {
  const tokens = /(?:\/\/|\/\*|#).*|(["'`])(?:\\.|(?!\1).)*\1?|\d[\w.]*|[\w$]+|[^]/g;
  const isRead =
    /^.(SIG[A-Z\d]+|TERM|INT|exit|sync|gthread|WEB_CONCURRENCY|\d{1,3}|[\d.]*:\d+|(node:)?https?|seatrial-runtime[\w/-]*).$/;
  for (const { 0: text, 1: quote, index: start } of mask.text.matchAll(tokens)) {
    const namesModule =
      /\b(require\(|from |import[ (])$/.test(mask.text.slice(Math.max(0, start - 9), start)) &&
      !text.includes('//');
    if (quote !== undefined && !namesModule && !isRead.test(text)) stringAt(mask, { text, start });
    else if (!/^(\/[/*]|#|\d[\w.]{6})/.test(text)) mask.show(start, start + text.length);
  }
}

/** Shows the names of directives and the values of those that are read, in nginx's syntax or an INI file's. */
function showSettings(mask: Mask): void {
  const command = /^\s*command\s*=\s*/.exec(mask.text)?.[0];
  if (command !== undefined) {
    mask.show(0, command.length);
    showScript(mask, slicePiece({ text: mask.text, start: 0 }, command.length));
    return;
  }
  // An INI file has one setting on a line, and a semicolon there starts a comment.
  const isIni = /^\s*[^\s=]+\s*=/.test(mask.text) && !/^\s*location\b/.test(mask.text);
  let directive: string | undefined;
  for (const { 0: text, index: start } of mask.text.matchAll(
    /"[^"]*"?|'[^']*'?|#.*|(?:\$\{\w+\}|[^\s;{}=])+|[^]/g,
  )) {
    const end = start + text.length;
    if (text.startsWith('#')) return;
    if (isIni && text === ';') {
      mask.show(start, end);
      return;
    }
    if (/^[\s;{}=]$/.test(text)) {
      mask.show(start, end);
      if (!isIni && /[;{}]/.test(text)) directive = undefined;
    } else if (!directive) {
      directive = text;
      if (/^[\w.:[\]-]+$/.test(text)) mask.show(start, end);
    }
    if (!READ_DIRECTIVE.test(directive ?? '')) continue;
    if (text.includes('://')) showAddress(mask, { text, start });
    else mask.show(start, end);
  }
}

const READ_DIRECTIVE =
  /^(location|(proxy|fastcgi|uwsgi|grpc)_pass|server|root|index|try_files|include|pm(\.\w+)?|processes|workers|threads|(https?-)?socket|http|stop\w+|killasgroup|cache|script-shell)$/;
