import { getOrCreate } from '../../base/collections.ts';
import type { Field } from '../../base/field.ts';
import type { Injection, Surroundings } from '../injection/injector.ts';
import { MESH_KINDS } from '../injection/injectors.ts';
import { type RunningSidecar, runningSidecarOf } from '../injection/running-sidecar.ts';
import type { Container } from '../pods/container.ts';
import type { Pod } from '../pods/pod.ts';
import { isGateOn } from '../versions/feature-gates.ts';
import type { Mesh, MeshKind, ProxyFacts } from './mesh.ts';

const NOTHING_KNOWN = { isNative: undefined, holdsApplication: undefined, lifetime: undefined };

/** Finds the proxies that the meshes of one unit run in its pods. */
export class Meshes {
  readonly #installed = new Map<MeshKind, ReturnType<MeshKind['installedIn']>>();

  constructor(private readonly around: Surroundings) {}

  /** @param running The pods that a cluster has made from this one's template. */
  of(
    pod: Pod,
    namespace: Field | undefined,
    injections: readonly Injection[],
    running: readonly Field[],
  ): Mesh | undefined {
    // A pod of one container has no proxy beside the application, unless one is injected.
    if (injections.length === 0 && pod.containers.length < 2) return undefined;
    for (const kind of MESH_KINDS) {
      const own = pod.containers.find(({ name }) => kind.container.test(name));
      // In a gateway, the proxy is the application.
      if (own && pod.containers.length === 1) return undefined;
      // A container with the image `auto` only holds settings for the one that is injected.
      if (own && own.image !== 'auto') return this.#inManifest(kind, own, pod, namespace);
      const injection = injections.find(({ injector }) => injector === kind);
      if (!injection) continue;
      const { field, isCertain } = injection;
      const facts = asShownBy(
        runningSidecarOf(kind, pod, running),
        this.#factsOf(kind, pod, namespace),
      );
      return {
        ...facts,
        isNative: isGateOn('SidecarContainers', this.around.kubeVersion) && facts.isNative,
        ...(!isCertain && NOTHING_KNOWN),
        name: kind.name,
        field,
        isCertain,
        container: undefined,
      };
    }
    return undefined;
  }

  #inManifest(kind: MeshKind, proxy: Container, pod: Pod, namespace: Field | undefined): Mesh {
    return {
      ...this.#factsOf(kind, pod, namespace),
      name: kind.name,
      field: proxy.field.get('name'),
      isCertain: true,
      container: proxy,
      isNative: proxy.role === 'sidecar',
      // The kubelet starts no further container until a postStart hook has returned.
      holdsApplication:
        proxy === pod.containers[0] && proxy.field.get('lifecycle', 'postStart').isSet,
    };
  }

  #factsOf(kind: MeshKind, pod: Pod, namespace: Field | undefined) {
    return getOrCreate(this.#installed, kind, () => kind.installedIn(this.around))(pod, namespace);
  }
}

/** What the pods show counts for more than what follows from a mesh's settings and defaults. */
function asShownBy(proxy: RunningSidecar | undefined, facts: ProxyFacts): ProxyFacts {
  if (!proxy) return facts;
  const { isNative, holdsApplication, hasPreStop } = proxy;
  // A hook that no setting in the input accounts for makes the default lifetime wrong.
  const lifetime = hasPreStop && !facts.lifetime?.field ? undefined : facts.lifetime;
  return { ...facts, isInPods: true, isNative, holdsApplication, lifetime };
}
