// What a container's variables say about its database, by the names that applications usually give them.
import type { Field } from '../../../base/field.ts';
import { isPlaceholder } from '../../../base/placeholder.ts';
import {
  OVERFLOW_VARIABLE,
  POOL_VARIABLE,
  PROCESSES_VARIABLE,
} from '../../../base/redaction/pool-variables.ts';
import { wholeNumber, type Word, type Written } from '../../../container/text.ts';
import type { InspectedUnit } from '../../../inventory/containers.ts';
import type { Container } from '../../../kube/pods/container.ts';
import type { Pod } from '../../../kube/pods/pod.ts';
import { dataOf } from '../../../kube/pods/settings.ts';
import {
  chosenSize,
  databaseAddressIn,
  type DatabasePool,
  type Engine,
  engineNamedIn,
  knownHost,
} from '../../../servers/connections.ts';
import { configuredImageOf } from '../../configured-image.ts';

const OF_DATABASE =
  /(^|_)(DB|DATABASE|DATASOURCE|PG|PGHOST|POSTGRES|(POSTGRE|MY)?SQL|MARIADB|SQLALCHEMY|HIKARI|TYPEORM|PRISMA|KNEX|SEQUELIZE)(_|$)/i;
const OF_OTHERS = /REDIS|MONGO|HTTP|AMQP|LDAP|SMTP|CLICKHOUSE|CASSANDRA|IDLE|(^|_)(MIN|INIT)/i;
const HOST_VARIABLE = /(HOST(NAME)?|ADDR(ESS)?|SERVER)$/i;

export interface DatabaseVariables {
  readonly hosts: readonly { readonly host: string; readonly engine: Engine | undefined }[];
  /** Whether any variable holds the address of a database, even one that cannot be read. */
  readonly namesDatabase: boolean;
  readonly pool: DatabasePool | undefined;
  readonly processes: Written<number> | undefined;
}

export function databaseVariablesOf(
  container: Container,
  pod: Pod,
  unit: InspectedUnit,
): DatabaseVariables {
  const variables = variablesOf(container, pod, unit);
  const addresses = variables.flatMap(([name, { value, at }]) => {
    const address = databaseAddressIn(value);
    if (address) return { ...address, at };
    if (!OF_DATABASE.test(name) || OF_OTHERS.test(name) || !HOST_VARIABLE.test(name)) return [];
    const host = knownHost(value.replace(/:\d+$/, ''));
    return { engine: engineNamedIn(name), host, poolSize: undefined, at };
  });
  const numbers = (names: RegExp) =>
    variables
      .filter(([name]) => names.test(name) && !OF_OTHERS.test(name))
      .flatMap(([name, word]) => {
        const number = wholeNumber(word);
        return number ? { ...number, name } : [];
      })
      .toSorted((a, b) => b.value - a.value);

  const sizes = numbers(POOL_VARIABLE);
  // A name that does not say what is pooled counts only beside the address of a database.
  const named =
    sizes.find(({ name }) => OF_DATABASE.test(name)) ??
    sizes.find(({ name }) => addresses.length > 0 && /^(POOL_SIZE|MAX_OPEN_CONN)/i.test(name));
  const inAddress = addresses.find(({ poolSize }) => poolSize);
  const overflow = numbers(OVERFLOW_VARIABLE)[0]?.value ?? 0;
  const size = inAddress
    ? chosenSize(inAddress.poolSize, inAddress.at)
    : named && chosenSize(named.value && named.value + overflow, named.at);
  return {
    hosts: addresses.flatMap(({ host, engine }) => (host === undefined ? [] : { host, engine })),
    namesDatabase: addresses.length > 0,
    pool: size && {
      at: size.at,
      engine: inAddress ? inAddress.engine : engineNamedIn(named?.name ?? ''),
      host: inAddress?.host,
      size,
    },
    processes: numbers(PROCESSES_VARIABLE)[0],
  };
}

/** Adds what comes from the unit's Secrets. Each such value is placed at its reference, so no report shows it. */
function variablesOf(container: Container, pod: Pod, unit: InspectedUnit): [string, Word][] {
  const { environment } = configuredImageOf(container, pod, unit);
  const entriesOf = (reference: Field): [string, Word][] => {
    const name = reference.get('name').text();
    const secret = name && unit.inventory.find('Secret', pod.namespace, name);
    return [...((secret && dataOf(secret)) || [])].flatMap(([key, encoded]) => {
      if (typeof encoded !== 'string' || isPlaceholder(encoded)) return [];
      const value = Buffer.from(encoded, 'base64').toString();
      return isPlaceholder(value) ? [] : [[key, { value, at: reference }]];
    });
  };
  const whole = container.field
    .get('envFrom')
    .items()
    .flatMap((source) => entriesOf(source.get('secretRef')));
  const single = container.field
    .get('env')
    .items()
    .flatMap((item) => {
      const reference = item.get('valueFrom', 'secretKeyRef');
      return entriesOf(reference)
        .filter(([key]) => key === reference.get('key').value)
        .map(([, word]) => [item.get('name').text() ?? '', word] as const);
    });
  return [...new Map([...whole, ...environment.entries(), ...single])];
}
