import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { printable } from '../terminal.ts';

/** The build's `page` folder, as seen from the bundled command, the library and the source. */
const PAGE_FOLDERS = ['../page/', '../../page/', '../../../dist/page/'];

/** Data up to this size stays readable. More is compressed, so that the file can be mailed. */
const MOST_PLAIN_CHARACTERS = 1_000_000;

/**
 * Builds one HTML file with its styles, script and data. The title is the only user text in the
 * markup, and the policy lets the browser use these two assets and fetch nothing.
 */
export function documentOf(page: 'check' | 'trial', data: { readonly title: string }): string {
  const [script, styles] = [asset(`${page}.js`), `${asset('base.css')}${asset(`${page}.css`)}`];
  const policy = [
    "default-src 'none'",
    `script-src '${digestOf(script)}'`,
    `style-src '${digestOf(styles)}'`,
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${printable(data.title).replaceAll('&', '&amp;').replaceAll('<', '&lt;')} · seatrial</title>
<link rel="icon" href="data:,">
<style>${styles}</style>
</head>
<body>
<noscript>This report is drawn by a script inside it, which this viewer does not run. Download the file and open it in a browser.</noscript>
${dataElementOf(data)}
<script type="module">${script}</script>
</body>
</html>
`;
}

function dataElementOf(data: object): string {
  const json = JSON.stringify(data, (_key, value: unknown) =>
    typeof value === 'string' ? printable(value) : value,
  );
  const [type, text] =
    json.length > MOST_PLAIN_CHARACTERS
      ? ['application/gzip', gzipSync(json).toString('base64')]
      : ['application/json', json.replaceAll('<', '\\u003c')];
  return `<script id="data" type="${type}">${text}</script>`;
}

function asset(name: string): string {
  const place = PAGE_FOLDERS.map((folder) => new URL(`${folder}${name}`, import.meta.url)).find(
    (each) => existsSync(each),
  );
  if (!place) throw new Error(`The HTML report's ${name} is missing: run npm run build.`);
  // A browser hashes the text after it has made every line end a line feed.
  return readFileSync(place, 'utf8').replaceAll('\r\n', '\n');
}

function digestOf(text: string): string {
  return `sha256-${createHash('sha256').update(text).digest('base64')}`;
}
