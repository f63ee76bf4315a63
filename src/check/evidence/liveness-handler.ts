import type { InspectedContainers } from '../../inventory/containers.ts';
import type { Container } from '../../kube/pods/container.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import type { Program } from '../../servers/program.ts';
import type { Lack } from './lack.ts';

/** Matches the names of variables that lead a program to a database, a cache or a broker. */
const NAMES_A_STORE =
  /(^|_)(DB|DATABASE|DATASOURCE|POSTGRES(QL)?|PGHOST|MYSQL|MONGO(DB)?|REDIS|AMQP|RABBITMQ|ConnectionStrings)(_|$)/i;

/**
 * Finds a liveness handler that may ask a database unseen. A program that shows no database has none to
 * ask, but workers whose application was not read show nothing either way.
 */
export function unfoundLivenessHandler(
  { pod }: Workload,
  images: InspectedContainers,
): Lack | undefined {
  const container = pod.containers.find((each) => mayAskStoreUnseen(each, images));
  if (!container) return undefined;
  const lacksApplication = images.of(container)?.programs.some(lacksItsSource);
  return {
    needs: lacksApplication ? ['liveness-handler', 'application'] : ['liveness-handler'],
    reason: `The code that answers the liveness probe was not found, so whether it asks the database${lacksApplication ? ' or waits for a worker' : ''} is not known`,
    detail: container.name,
    remedy: 'Answer the probe in a route of its own, or probe liveness with tcpSocket',
  };
}

function mayAskStoreUnseen(container: Container, images: InspectedContainers): boolean {
  if (container.liveness?.handler?.type !== 'http') return false;
  const inspected = images.of(container);
  if (!inspected?.isBuiltHere || inspected.probeCauses?.livenessCheck) return false;
  const applications = inspected.programs.filter(
    ({ facts, reader }) => facts && reader?.role !== 'proxy',
  );
  return (
    applications.some(({ facts }) => (facts?.databasePools?.length ?? 0) > 0) ||
    applications.some(lacksItsSource) ||
    (images.sharedRoutes.has(container) &&
      !inspected.probeCauses?.areRoutesRead &&
      applications.some(({ reader }) => reader?.readHealth !== undefined)) ||
    (applications.length > 0 &&
      inspected.image.environment.entries().some(([name]) => NAMES_A_STORE.test(name)))
  );
}

/** A server such as gunicorn or uvicorn has facts even if the application in it was not found. */
function lacksItsSource({ facts }: Program): boolean {
  return !!facts?.concurrency && !facts.databasePools;
}
