import { expect, it } from 'vitest';
import { killAmong } from './kill.ts';

function wasTakingRequests(seconds: number, ...starts: number[]) {
  const stop = { beganAt: 0, signalledAt: 0, killedAt: 30, wasListening: false };
  const lastRequests = starts.map((beganAt) => ({ beganAt, endedAt: beganAt + seconds }));
  return killAmong([{ containers: [{ stop }], lastRequests }] as never, 1)?.wasTakingRequests;
}

it('sees that a killed server took new requests to the end', () => {
  expect(wasTakingRequests(0.2, 1, 15, 29.5)).toBe(true);
  expect(wasTakingRequests(5, 12, 17, 22)).toBe(true);
});

it('does not say so of one that stopped taking them, or only finished long ones', () => {
  expect(wasTakingRequests(0.2, 1, 5)).toBe(false);
  expect(wasTakingRequests(25, 1, 4.5)).toBe(false);
  expect(wasTakingRequests(0)).toBe(false);
});
