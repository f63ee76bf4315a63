import { npmService } from '../../../test/support/npm-service.ts';
import { testRule } from '../../../test/support/rule-tester.ts';
import { retiredNpmFlag } from './retired-npm-flag.ts';

const FLAG = 'ENV NO_UPDATE_NOTIFIER=true';
const flagged = (base: string, lines = '', files = '') =>
  npmService(base, { lines: `${FLAG}\n${lines}`, files });

testRule(retiredNpmFlag, {
  fires: {
    'in the image': {
      yaml: flagged('node:16'),
      severity: 'warning',
      says: 'NPM_CONFIG_UPDATE_NOTIFIER=false',
      at: FLAG,
    },
    'in the manifest': {
      yaml: npmService('node:20', {
        container: 'env: [{name: NO_UPDATE_NOTIFIER, value: "1"}]',
        lines: 'USER 10001',
      }),
      severity: 'warning',
      says: 'may not be able to write',
      at: 'NO_UPDATE_NOTIFIER',
    },
    'an npm that the build upgrades': {
      yaml: flagged('node:14', 'RUN npm i -g npm@8'),
      severity: 'warning',
    },
    'an npm that is not known': {
      yaml: flagged('example.com/node'),
      severity: 'warning',
      says: 'npm 7 or later still checks',
    },
  },
  passes: {
    'npm 6': flagged('node:14-alpine'),
    'an npm that the build takes back to 6': flagged('node:16', 'RUN npm install --global npm@6'),
    'the new variable beside it': flagged('node:20', 'ENV NPM_CONFIG_UPDATE_NOTIFIER=false'),
    'an .npmrc beside it': flagged('node:20', '', '# .npmrc\nupdate-notifier=false'),
    'a flag of the build stage': flagged('node:20', 'FROM node:20\nCMD ["npm", "start"]'),
    'a server that npm does not start': flagged('node:20', 'CMD ["node", "server.js"]'),
  },
});
