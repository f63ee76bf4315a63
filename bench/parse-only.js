// The yardstick: the least that any Node program must do with the file.
import { readFileSync } from 'node:fs';
import { loadAll } from 'js-yaml';

loadAll(readFileSync(process.argv[2], 'utf8'));
