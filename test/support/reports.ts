import { readFileSync } from 'node:fs';
import addFormats from 'ajv-formats';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { SaxesParser } from 'saxes';

const SARIF_SCHEMA = new URL(
  '../assets/sarif-2.1.0.schema.json',
  import.meta.resolve('@microsoft/sarif-multitool-ts'),
);
const ajv = new Ajv2020({ strict: false, unicodeRegExp: false });
addFormats(ajv);
const isSarif = ajv.compile<any>(JSON.parse(readFileSync(SARIF_SCHEMA, 'utf8')));

/** The one run of a log. Throws unless the schema accepts it. */
export function parseSarif(text: string) {
  const log = JSON.parse(text);
  if (!isSarif(log)) throw new Error(ajv.errorsText(isSarif.errors));
  return log.runs[0];
}

interface Element {
  name: string;
  attributes: Record<string, string>;
  text: string;
  children: Element[];
}

/** The root element. Throws unless the XML is well formed. */
export function parseXml(xml: string) {
  const open: Element[] = [{ name: '', attributes: {}, text: '', children: [] }];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => {
    const element = { name, attributes: { ...attributes }, text: '', children: [] };
    open[0].children.push(element);
    open.unshift(element);
  });
  parser.on('text', (text) => (open[0].text += text));
  parser.on('closetag', () => open.shift());
  parser.write(xml).close();
  return open[0].children[0];
}

export function parseJunit(xml: string) {
  return parseXml(xml).children.flatMap((suite) =>
    suite.children.map(({ attributes, children: [outcome] }) => ({
      suite: attributes.classname,
      name: attributes.name,
      file: attributes.file,
      outcome: outcome?.name ?? 'passed',
      message: outcome?.attributes.message,
      text: outcome?.text,
    })),
  );
}

/** The commands that a GitHub runner would find in a log, in both of its syntaxes. */
export function parseWorkflowCommands(log: string) {
  const commands: { command: string; properties: Record<string, string>; data: string }[] = [];
  let resumesAt: string | undefined;
  for (const line of log.split(/\r\n?|\n/)) {
    const [, command, written = '', data] =
      /^\s*::([^ :]+)(?: (.*?))?::(.*)$/s.exec(line) ??
      /##\[([^ \]]+) ?(.*?)\](.*)$/s.exec(line) ??
      [];
    if (command === undefined) continue;
    if (resumesAt !== undefined) resumesAt = command === resumesAt ? undefined : resumesAt;
    else if (command === 'stop-commands') resumesAt = data;
    else {
      const pairs = written.split(',').map((pair) => pair.split(/=(.*)/s, 2));
      const properties = Object.fromEntries(
        pairs.map(([name, value = '']) => [name, decode(value, /%(0D|0A|3A|2C|25)/g)]),
      );
      commands.push({ command, properties, data: decode(data, /%(0D|0A|25)/g) });
    }
  }
  return commands;
}

function decode(text: string, escapes: RegExp) {
  return text.replaceAll(escapes, (escape) => decodeURIComponent(escape));
}

const LABEL = /(\w+)="((?:[^"\\\n]|\\[\\"n])*)"/g;
const SAMPLE = new RegExp(`^(\\w+)(?:\\{((?:${LABEL.source},?)+)\\})? (?<value>\\d+)$`);

/** Throws on a line that is neither a comment nor a sample, and on a series that is given twice. */
export function parseMetrics(text: string) {
  const lines = text.split('\n').filter((line) => line !== '' && !/^# (HELP|TYPE) /.test(line));
  if (new Set(lines.map((line) => line.replace(/ \d+$/, ''))).size < lines.length)
    throw new Error(`A series is repeated:\n${text}`);
  return lines.map((line) => {
    const match = SAMPLE.exec(line);
    if (!match) throw new Error(`Not a sample: ${line}`);
    const pairs = [...(match[2] ?? '').matchAll(LABEL)];
    const labels = Object.fromEntries(
      pairs.map(([, name, value]) => [name, JSON.parse(`"${value}"`)]),
    );
    return { name: match[1], labels, value: Number(match.groups?.value) };
  });
}

/** Of HTML that was made from Markdown: its tags, and its text with and without that in code. */
export function readRendered(html: string) {
  const textOf = (part: string) =>
    part
      .replaceAll(/<[^>]*>/g, '')
      .replaceAll('&lt;', '<')
      .replaceAll('&gt;', '>')
      .replaceAll('&quot;', '"')
      .replaceAll('&#39;', "'")
      .replaceAll('&amp;', '&');
  const tags = [...html.matchAll(/<([^/][^\s>]*)/g)].map(([, name]) => name);
  return {
    tags: tags.filter((name) => name !== 'code'),
    text: textOf(html),
    outsideCode: textOf(html.replaceAll(/<code[^>]*>.*?<\/code>/gs, ' ')),
  };
}
