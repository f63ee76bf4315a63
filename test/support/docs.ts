import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked } from 'marked';
import { expect } from 'vitest';
import { seatrial } from './project.ts';

export const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  'examples/README.md',
  'runtime/README.md',
  ...readdirSync('docs', { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join('docs', name)),
];

export interface DocumentedCommand {
  readonly page: string;
  readonly line: string;
  readonly cwd: string;
  readonly args: string[];
  /** From a comment such as `# exits with 1`. */
  readonly code: number;
  /** The `text` block that directly follows, if no other seatrial command comes between. */
  readonly quoted: string;
}

export const tokensOf = (page: string) => marked.lexer(readFileSync(page, 'utf8'));

const START: string = JSON.parse(readFileSync('package.json', 'utf8')).scripts.start.replace(
  /^node \S+/,
  'seatrial',
);

function commandsOf(page: string): DocumentedCommand[] {
  const tokens = tokensOf(page).filter(({ type }) => type !== 'space');
  return tokens.flatMap((token, at) => {
    if (token.type !== 'code' || token.lang !== 'sh') return [];
    const next = tokens[at + 1];
    const output: string = next?.type === 'code' && next.lang === 'text' ? next.text : '';
    const lines: string[] = token.text
      .replaceAll('\\\n', ' ')
      .replace('npm start', START)
      .split('\n');
    const commands = lines.flatMap((line) => {
      const cwd = /^\(cd (\S+) &&/.exec(line)?.[1] ?? '.';
      const written = /(?:^|\| |&& |npx |<\()seatrial ([^|>#)]*)/.exec(line)?.[1];
      if (written === undefined) return [];
      const words = written.match(/'[^']*'|"[^"]*"|\S+/g) ?? [];
      return {
        page,
        line,
        cwd,
        args: words.map((word) => word.replace(/^(['"])(.*)\1$/, '$2')),
        code: Number(/#.*exits with (\d)/.exec(line)?.[1] ?? 0),
      };
    });
    return commands.map((each) => ({ ...each, quoted: each === commands.at(-1) ? output : '' }));
  });
}

export const COMMANDS = PAGES.flatMap(commandsOf);

/** The others name files and clusters that only the reader has. */
export const RUNNABLE = COMMANDS.filter(({ line }) => line.includes('examples/'));

/** A drill starts real servers, and the GitOps example needs helm. */
export const needsPrograms = ({ args, line }: DocumentedCommand) =>
  args[0] === 'drill' || line.includes('examples/gitops');

const squeezed = (text: string) => text.replace(/\s+/g, ' ').trim();

/** A quotation may be wrapped differently, and `…` stands for whatever it leaves out. */
export async function expectAsDocumented({ cwd, args, code, quoted }: DocumentedCommand) {
  const env = { PATH: process.env.PATH ?? '' };
  const run = await seatrial(join(process.cwd(), cwd), args, { env });
  const output = run.stdout + run.stderr;
  expect(run.code, output).toBe(code);
  let rest = squeezed(output);
  for (const piece of quoted.split('…').map(squeezed)) {
    expect(rest).toContain(piece);
    rest = rest.slice(rest.indexOf(piece) + piece.length);
  }
}
