// How vendors' start scripts size the JVM. We do not see those scripts, so their variables tell.
import { HEAP_SIZE_VARIABLE, JVM_FLAGS_VARIABLE } from '../base/redaction/memory-settings.ts';
import type { Launch } from '../container/launch.ts';
import { splitWords } from '../container/options.ts';
import { isKnown, linesOf, placeOfLine, type Word } from '../container/text.ts';
import { bytesIn, type FlagsReader, type MemoryUse } from '../servers/memory.ts';
import type { Product, ProductName } from './products.ts';

interface JvmProduct {
  /** The heap that its script gives it unless told otherwise. */
  readonly defaultHeap?: { readonly variable: string; readonly size: string };
  /** The variable whose flags follow the product's own -XX:+AlwaysPreTouch. */
  readonly touchesHeapOf?: string;
  /** The files of flags that it reads before its variables, one flag on each line. */
  readonly flagFiles?: readonly string[];
}

const optionsIn = (folder: string) => [
  `${folder}/jvm.options`,
  `${folder}/jvm.options.d/*.options`,
];

const JVM_PRODUCTS: Partial<Record<ProductName, JvmProduct>> = {
  // apache/kafka: bin/kafka-server-start.sh
  kafka: { defaultHeap: { variable: 'KAFKA_HEAP_OPTS', size: '1g' } },
  // apache/solr: solr/bin/solr
  solr: { defaultHeap: { variable: 'SOLR_HEAP', size: '512m' } },
  // elastic/elasticsearch and opensearch-project/OpenSearch: SystemJvmOptions.java and JvmOptionsParser.java
  elasticsearch: {
    touchesHeapOf: 'ES_JAVA_OPTS',
    flagFiles: optionsIn('/usr/share/elasticsearch/config'),
  },
  opensearch: {
    touchesHeapOf: 'OPENSEARCH_JAVA_OPTS',
    flagFiles: optionsIn('/usr/share/opensearch/config'),
  },
  cassandra: {},
  zookeeper: {},
  jenkins: {},
  neo4j: {},
  nexus: {},
};

/** These size a build tool, a client or a part of the heap, and not the server's heap. */
const SIZES_ANOTHER = /(^|_)(MAVEN|GRADLE|SBT|ANT|CLI|CLIENT|BUILD|MIN|INIT\w*|START|NEW|OFF)_/;
/** ZooKeeper's zkEnv.sh, Bitnami's ZooKeeper and Hadoop's scripts add the "m" themselves. */
const IN_MEBIBYTES = /^(ZK_SERVER_HEAP|ZOO_HEAP_SIZE|\w+_HEAPSIZE(_MAX)?)$/;
/** The JVM reads these itself: the first two before the script's flags, and the last after them. */
const READ_BY_JVM = ['JAVA_TOOL_OPTIONS', 'JDK_JAVA_OPTIONS', '_JAVA_OPTIONS'];

export function runsOnJvm({ name }: Product): boolean {
  return name in JVM_PRODUCTS;
}

/**
 * Returns the heap of a JVM that an unread script may start.
 * @param product It is given only if the image's own command runs.
 */
export function heapBehindScript(
  launch: Launch,
  useOfFlags: FlagsReader,
  product?: Product,
): MemoryUse | undefined {
  const { environment } = launch;
  const wordsOf = (name: string) =>
    splitWords(environment.get(name) ?? { value: '', at: launch.at });
  const [before, after] = [READ_BY_JVM.slice(0, 2).flatMap(wordsOf), wordsOf('_JAVA_OPTIONS')];
  const variables = environment
    .entries()
    .filter(
      ([name, { value }]) => value && !READ_BY_JVM.includes(name) && !SIZES_ANOTHER.test(name),
    );
  const {
    defaultHeap,
    touchesHeapOf,
    flagFiles = [],
  } = (product && JVM_PRODUCTS[product.name]) ?? {};

  const useOf = (flags: readonly Word[], variable?: string) => {
    const touches = variable !== undefined && variable === touchesHeapOf;
    const own = touches ? [{ value: '-XX:+AlwaysPreTouch', at: launch.at }] : [];
    const isSure = touches && product?.packaging === 'upstream';
    return useOfFlags([...before, ...own, ...flags, ...after], isSure);
  };
  const sizesMemory = (flags: readonly Word[]) => useOfFlags(flags, false) !== undefined;
  const useOfGiven = (flags: readonly Word[], variable?: string) =>
    sizesMemory(flags) ? (useOf(flags, variable) ?? []) : [];
  const given = [
    useOfGiven(launch.argv.flatMap(splitWords)),
    ...variables.map(([name]) =>
      JVM_FLAGS_VARIABLE.test(name) ? useOfGiven(wordsOf(name), name) : [],
    ),
  ].flat();
  const sized = variables.flatMap(([name, { value, at }]) => {
    if (!HEAP_SIZE_VARIABLE.test(name)) return [];
    const size = /^\d+$/.test(value) && IN_MEBIBYTES.test(name) ? `${value}m` : value;
    const use = useOf([{ value: `-Xmx${size}`, at }]);
    return use && use.settings[0].at === at ? renamed(use, name) : (use ?? []);
  });
  // Scripts differ in which of several variables wins, so only the smallest heap is sure.
  const [smallest] = [...given, ...sized].toSorted((a, b) => rankOf(a) - rankOf(b));
  if (smallest) return smallest;

  const mayBeSet = variables.some(
    ([name, { value }]) =>
      name === defaultHeap?.variable || (JVM_FLAGS_VARIABLE.test(name) && !isKnown(value)),
  );
  const byJvm = useOf(mayBeSet ? [] : flagsInFiles(flagFiles, launch));
  if (byJvm || !defaultHeap || mayBeSet || environment.isOpen) return byJvm;
  const { variable: name, size } = defaultHeap;
  return {
    settings: [{ name, at: launch.at, sizes: 'heap', bytes: bytesIn(size), isDefault: true }],
  };
}

/** A line that begins with a range of Java versions may not apply, and is left out like a comment. */
function flagsInFiles(patterns: readonly string[], { files }: Launch): Word[] {
  return patterns
    .flatMap((pattern) => files.glob(pattern))
    .flatMap((path) => files.read(path) ?? [])
    .flatMap((text) => linesOf(text))
    .map((line) => ({ value: line.content.trim(), at: placeOfLine(line) }))
    .filter(({ value }) => value.startsWith('-X'));
}

function renamed(use: MemoryUse, name: string): MemoryUse {
  const [heap, ...rest] = use.settings;
  return { ...use, settings: [{ ...heap, name }, ...rest] };
}

/** An unknown size comes first. A percentage comes last, since any size outranks it in the JVM. */
function rankOf({ settings: [{ bytes, share, sizes }] }: MemoryUse): number {
  return sizes === 'heap' && share === undefined ? (bytes ?? 0) : Number.MAX_SAFE_INTEGER;
}
