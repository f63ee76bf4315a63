import { ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { apiVersionIn } from '../kube/versions/api-versions.ts';
import { faultsOfComponent } from './component-faults.ts';
import type { ComponentProps } from './component-props.ts';
import {
  autoscalerSpec,
  budgetSpec,
  deploymentSpec,
  jobSpec,
  kubeVersionOf,
  serviceSpec,
} from './component-specs.ts';
import { labelsOf, nameOf, selectorOf } from './identity.ts';
import { unwrapUnions } from './unwrap-unions.ts';

/**
 * One part of an application: a Deployment with its Service, disruption budget and autoscaler, or a
 * Job. Every selector holds the component's name, so none can select the pods of another part.
 * The objects are plain `ApiObject`s: patch them for what the options do not cover.
 *
 * @example
 * const web = new Component(chart, 'web', {
 *   app: 'shop',
 *   component: 'web',
 *   container: {
 *     image: 'example/shop:1.4.2',
 *     resources: { requests: { cpu: '250m' } },
 *     readinessProbe: { httpGet: { path: '/ready', port: 'http' } },
 *   },
 *   service: { containerPort: 8080 },
 *   autoscaler: { maxReplicas: 10 },
 * });
 * web.workload.addJsonPatch(JsonPatch.add('/spec/minReadySeconds', 5));
 */
export class Component extends Construct {
  /** The name of each of its objects. */
  readonly name: string;
  readonly namespace: string | undefined;
  /** The labels that select its pods and no others, as for a NetworkPolicy. */
  readonly selector: Readonly<Record<string, string>>;
  /** The Deployment or the Job. `ApiObject.of(component)` gives it too. */
  readonly workload: ApiObject;
  readonly service: ApiObject | undefined;
  readonly budget: ApiObject | undefined;
  readonly autoscaler: ApiObject | undefined;

  /** @throws Error, which lists what is wrong with the options. */
  constructor(scope: Construct, id: string, props: ComponentProps) {
    super(scope, id);
    this.refuse(faultsOfComponent(props));
    this.name = nameOf(props);
    this.namespace = props.namespace ?? Chart.of(this).namespace;
    this.selector = selectorOf(props);
    this.refuse(this.clashes());

    const metadata = { name: this.name, namespace: this.namespace, labels: labelsOf(props) };
    const add = (kind: string, spec: object) =>
      new ApiObject(this, kind, {
        apiVersion: apiVersionIn(kubeVersionOf(props), kind),
        kind,
        metadata,
        spec: unwrapUnions(spec),
      });

    if (props.kind === 'Job') {
      this.workload = add('Job', jobSpec(props));
    } else {
      const { service, budget, autoscaler } = props;
      this.workload = add('Deployment', deploymentSpec(props));
      this.service = service && add('Service', serviceSpec(props, service));
      this.budget =
        budget === false ? undefined : add('PodDisruptionBudget', budgetSpec(props, budget));
      this.autoscaler =
        autoscaler && add('HorizontalPodAutoscaler', autoscalerSpec(props, autoscaler));
    }
    this.node.defaultChild = this.workload;
  }

  /** Looks only within the chart, since two charts may be alternatives for different clusters. */
  private clashes(): string[] {
    const chart = Chart.of(this);
    return chart.node
      .findAll()
      .filter((other) => other instanceof Component)
      .filter((other) => other !== this && Chart.of(other) === chart)
      .filter(({ name, namespace }) => name === this.name && namespace === this.namespace)
      .map(
        ({ node }) => `${node.path} is named ${this.name} too. Give each its own component name.`,
      );
  }

  private refuse(faults: readonly string[]): void {
    if (faults.length === 0) return;
    throw new Error([`Component ${this.node.path} is not valid:`, ...faults].join('\n  '));
  }
}
