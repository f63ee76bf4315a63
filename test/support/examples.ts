import { readdirSync } from 'node:fs';

/** The examples with a `broken` and a `fixed` side. They are plain files, so they need no helm. */
export const PAIRED_EXAMPLES = readdirSync('examples').filter((name) => name.includes('-'));

export const PAIRED_EXAMPLE_PATHS = PAIRED_EXAMPLES.map((name) => `examples/${name}`);
