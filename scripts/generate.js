// Writes the files that are made from the source. With --check, fails if one has drifted instead.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { checkResultSchema } from '../dist/check/result-schema.js';
import { drillResultSchema } from '../dist/drill/result-schema.js';
import { fixResultSchema } from '../dist/fix/result-schema.js';
import { settingsSchema } from '../dist/workspace/settings/settings-schema.js';
import { migrationResultSchema } from '../dist/migrate/result-schema.js';
import { formatRuleReference } from '../dist/report/explanation.js';
import { formatJson } from '../dist/report/json.js';
import { RULE_IDS, RULES } from '../dist/rules/catalogue.js';
import { baselineSchema } from '../dist/track/baseline.js';
import { runSchema } from '../dist/track/history.js';
import { simulationResultSchema } from '../dist/simulate/result-schema.js';

const jsonSchema = (schema) =>
  formatJson(z.toJSONSchema(schema, { io: 'input', target: 'draft-7' }));

const files = {
  'docs/rules.md': formatRuleReference(RULES),
  'schemas/settings.json': jsonSchema(settingsSchema(RULE_IDS)),
  'schemas/baseline.json': jsonSchema(baselineSchema),
  'schemas/history-line.json': jsonSchema(runSchema),
  'schemas/check-result.json': jsonSchema(checkResultSchema),
  'schemas/drill-result.json': jsonSchema(drillResultSchema),
  'schemas/fix-result.json': jsonSchema(fixResultSchema),
  'schemas/migration-result.json': jsonSchema(migrationResultSchema),
  'schemas/simulation-result.json': jsonSchema(simulationResultSchema),
};

for (const [path, text] of Object.entries(files)) {
  if (!process.argv.includes('--check')) {
    writeFileSync(path, text);
  } else if (!existsSync(path) || readFileSync(path, 'utf8').replaceAll('\r\n', '\n') !== text) {
    console.error(`${path} is out of date: run \`npm run generate\`.`);
    process.exitCode = 1;
  }
}
