import { expect, it } from 'vitest';
import { NeverStarted } from '../rig/never-started.ts';
import { inWorkingNetwork } from './choose-network.ts';
import { FixedPorts } from './fixed-ports.ts';

const clash = (...ports) => new NeverStarted('It did not start.', '', [], ports);

/** Returns the choice that comes after these failures. */
function choiceAfter(...failures) {
  return inWorkingNetwork(async (choice) => {
    if (failures.length > 0) throw failures.shift();
    return choice;
  }, false);
}

it('leaves $PORT alone for a server that has only its metrics on a fixed port', async () => {
  expect(await choiceAfter(new FixedPorts([9464]), clash(9464))).toEqual({
    type: 'own',
    fixedPorts: [9464],
    readsPort: true,
  });
});

it('frees each fixed port that a program of this machine has too', async () => {
  expect(await choiceAfter(clash(3000), clash(3443))).toEqual({
    type: 'own',
    fixedPorts: [3000, 3443],
    readsPort: false,
  });
});

it('gives up on a command that always finds its port in use', async () => {
  let port = 3000;
  const run = () => Promise.reject(clash(port++));
  await expect(inWorkingNetwork(run, false)).rejects.toBeInstanceOf(NeverStarted);
});
