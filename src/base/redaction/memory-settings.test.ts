import { expect, it } from 'vitest';
import { redactCommand, redactVariable } from './commands.ts';

it.each([
  ['KAFKA_HEAP_OPTS', '-Xms1g -Xmx1g', '-Xms1g -Xmx1g'],
  ['ES_JAVA_OPTS', '-Dkey=hunter2 -Xmx1g hunter2', '${redacted} -Xmx1g ${redacted}'],
  ['CATALINA_OPTS', '-Dkey=hunter2 -Xmx1g', '${redacted} -Xmx1g'],
  ['REDIS_EXTRA_FLAGS', '--maxmemory 1gb --requirepass hunter2', '--maxmemory 1gb ${redacted}'],
  ['NODE_OPTIONS', '--max-old-space-size=512', '--max-old-space-size=512'],
  ['MAX_HEAP_SIZE', '2G', '2G'],
  ['MAX_HEAP_SIZE', 'hunter2', '${redacted}'],
  ['GOMEMLIMIT', '900MiB', '900MiB'],
  ['DOTNET_GCHeapHardLimit', '0xC800000', '0xC800000'],
  ['PASSWORD', '-Xmx1g', '${redacted}'],
])('keeps only the sizes in %s=%s', (name, value, kept) => {
  expect(redactVariable(name, value)).toBe(kept);
});

it.each([['--maxmemory', '1gb'], ['-m 1024'], ['-m', '1024'], ['-c', 'shared_buffers=2GB']])(
  'keeps the size among the arguments %s',
  (...words) => expect(redactCommand(words, 'arguments')).toEqual(words),
);
