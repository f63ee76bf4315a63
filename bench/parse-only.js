// The yardstick: the least that any Node program must do with the file.
import { readFileSync } from 'node:fs';

const [path] = process.argv.slice(2);
const parse = path.endsWith('.json') ? JSON.parse : (await import('js-yaml')).loadAll;
parse(readFileSync(path, 'utf8'));
