import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { InputError } from '../src/base/problem.ts';
import { SourceFile } from '../src/base/source-file.ts';
import { textOfFile } from '../src/container/text.ts';
import { formatQuantity, parseQuantity } from '../src/kube/objects/quantity.ts';
import { formatSelector, match, readSelector } from '../src/kube/objects/selector.ts';
import { type Directive, parseNginx } from '../src/servers/nginx/parse.ts';
import { readPhpFpm } from '../src/servers/php-fpm/settings.ts';
import { readCodeOwners } from '../src/workspace/code-owners.ts';
import { parseSingleDocument } from '../src/yaml/split-documents.ts';
import { contentsOfFiles } from './support/images.ts';
import { project, write } from './support/project.ts';
import { launchOf } from './support/servers.ts';

const NOISE = [
  ' ',
  '\n',
  '\r\n',
  '\t',
  '"',
  "'",
  '\\',
  '#',
  '$',
  '${',
  '{',
  '}',
  '[',
  ']',
  '(',
  ')',
  '*',
  '\0',
  'é',
  '__proto__',
];

/** Random text seldom gets past a parser's first check; its own words, shuffled, do. */
const soupOf = (words: string[], maxLength = 30) =>
  fc
    .array(
      fc.oneof({ arbitrary: fc.constantFrom(...words), weight: 3 }, fc.constantFrom(...NOISE)),
      { maxLength, size: 'max' },
    )
    .map((parts) => parts.join(''));

const nginxIn = (text: string) => parseNginx(textOfFile(new SourceFile('nginx.conf', text)));
const shapeOf = (block: readonly Directive[]): object[] =>
  block.map(({ name, args, block: inner }) => ({ name, args, block: shapeOf(inner) }));

describe('nginx', () => {
  it('reads back any tree of directives, whatever their words and spacing', () => {
    const word = soupOf(['a', ';', '/'], 5);
    const { block } = fc.letrec<{ block: any[] }>((tie) => ({
      block: fc.array(
        fc.record({
          name: word,
          args: fc.array(word, { maxLength: 2 }),
          block: fc.oneof({ maxDepth: 3 }, fc.constant([]), tie('block')),
        }),
        { maxLength: 3 },
      ),
    }));
    const written = (tree: any[], gap: string): string =>
      tree
        .map(({ name, args, block: inner }) => {
          const words = [name, ...args].map((each) => `"${each.replaceAll(/["\\]/g, '\\$&')}"`);
          return words.join(gap) + (inner.length > 0 ? `${gap}{${written(inner, gap)}}` : ';');
        })
        .join(gap);
    fc.assert(
      fc.property(block, fc.constantFrom(' ', '\r\n\t', ' # }"\n'), (tree, gap) => {
        expect(shapeOf(nginxIn(written(tree, gap)))).toEqual(tree);
      }),
    );
  });

  it('gives directives that lie inside the text, or nothing', () => {
    fc.assert(
      fc.property(soupOf(['http {', 'a b;', 'include *;', '}', ';'], 8), (text) => {
        for (const { at } of nginxIn(text) ?? [])
          expect(at.locate().range.end).toBeLessThanOrEqual(text.length);
      }),
    );
  });
});

describe('php-fpm', () => {
  it('gives pools or a reason for any settings', () => {
    const settings = soupOf([
      '\n[www]\n',
      '\n[global]\n',
      '\npm = ',
      'static',
      '\npm.max_children=',
      '\nlisten = ',
      '\ninclude=',
      '/etc/*.conf',
      '\nprocess_control_timeout=',
      '9',
      '1e999',
      ':',
      ';',
      '${A:-',
    ]);
    fc.assert(
      fc.property(settings, settings, (main, other) => {
        const files = { '/etc/php-fpm.conf': main, '/etc/other.conf': other };
        const server = readPhpFpm(launchOf(['php-fpm'], files), { system: { isKnown: true } });
        expect(server.reason ?? server.shutdown.deadlineSeconds?.value).not.toBeNaN();
      }),
    );
  });
});

describe('quantities', () => {
  it('are unknown, or the same once written out and read again', () => {
    fc.assert(
      fc.property(
        soupOf(['1', '0', '25', '.', '-', '+', 'e', 'E', 'e999999999', 'm', 'Ki', 'Gi', 'n'], 4),
        (text) => {
          const quantity = parseQuantity(text);
          if (quantity !== undefined)
            expect(parseQuantity(formatQuantity(quantity, 'cpu'))).toBe(quantity);
        },
      ),
    );
  });
});

describe('selectors', () => {
  it('of any shape can be matched and shown', () => {
    const junk = fc.jsonValue({ maxDepth: 2 });
    const or = (...values: unknown[]) => fc.oneof(fc.constantFrom(...values), junk);
    const expression = fc.record(
      {
        key: or('app'),
        operator: or('In', 'NotIn', 'Exists', 'Gt', 'Lt'),
        values: or(['1'], [null], []),
      },
      { requiredKeys: [] },
    );
    const selector = fc.record(
      { matchLabels: or({ app: '1' }), matchExpressions: fc.oneof(fc.array(expression), junk) },
      { requiredKeys: [] },
    );
    fc.assert(
      fc.property(selector, fc.string(), (value, label) => {
        const read = readSelector(
          parseSingleDocument(new SourceFile('case', JSON.stringify(value))),
        );
        expect(['yes', 'no', 'maybe']).toContain(match(read, new Map([['app', label]])));
        expect(formatSelector(read)).not.toContain('[object ');
      }),
    );
  });
});

describe('Dockerfiles', () => {
  it('are evaluated, or refused as input', async () => {
    const keywords =
      'FROM ARG ENV RUN COPY ADD CMD ENTRYPOINT USER WORKDIR SHELL EXPOSE STOPSIGNAL ONBUILD'.split(
        ' ',
      );
    const rest = soupOf(
      [
        'a ',
        'a=',
        '$a',
        '${a:-',
        '${a#',
        '. ',
        '../ ',
        '/run.sh ',
        '--from=',
        '--chmod=',
        '0 ',
        'AS ',
        '["sh"]',
        '[]',
        '<<a\nb\na',
        'node ',
        'nginx ',
        '&& ',
        '> ',
      ],
      6,
    );
    const lines = fc.array(fc.tuple(fc.constantFrom(...keywords), rest), { maxLength: 6 });
    await fc.assert(
      fc.asyncProperty(lines, async (instructions) => {
        const body = instructions.map(
          ([keyword, text]) => `${keyword} ${text.replace(/\r?\n(?![ab]\b)/g, ' ')}`,
        );
        try {
          await contentsOfFiles({
            Dockerfile: ['FROM node:22', ...body].join('\n'),
            'run.sh': 'exec "$@"',
          });
        } catch (error) {
          if (!(error instanceof InputError)) throw error;
        }
      }),
    );
  });
});

describe('CODEOWNERS', () => {
  it('honours its last line, whatever comes before it', () => {
    const root = project({});
    fc.assert(
      fc.property(
        soupOf(['/', '**', '/*', '!', '?', 'k8s', '[z-a]', '^[Docs]', ' @team', '+', '|']),
        (before) => {
          write(root, { CODEOWNERS: `${before}\n/k8s/ @last` });
          const ownerOf = readCodeOwners(root);
          expect(ownerOf(join(root, 'k8s/web.yaml'))).toBe('@last');
          expect(() => ownerOf(join(root, 'other/...'))).not.toThrow();
        },
      ),
    );
  });
});
