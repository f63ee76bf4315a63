import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

const bin = resolve(process.env.SEATRIAL_TOOLS ?? '.tools', 'bin');
if (!existsSync(bin)) throw new Error(`${bin} is missing: run scripts/install-tools first.`);
process.env.PATH = `${bin}${delimiter}${process.env.PATH}`;
