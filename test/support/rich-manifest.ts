import { manifests } from './manifests.ts';

/** One of most things that rules read, with findings of every severity. */
export const RICH_MANIFEST = manifests(`
  kind: Deployment
  metadata: { annotations: { seatrial.dev/ignore: missing-identity-labels } }
  spec:
    replicas: 2
    minReadySeconds: 5
    strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 25%, maxUnavailable: 0 } }
    template:
      metadata: { annotations: { karpenter.sh/do-not-disrupt: 'true' } }
      spec:
        terminationGracePeriodSeconds: 10
        nodeSelector: { beta.kubernetes.io/os: linux }
        tolerations: [{ key: spot, operator: Exists }]
        topologySpreadConstraints:
          - { maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {} }
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: kubernetes.io/hostname
                labelSelector: { matchExpressions: [{ key: app, operator: In, values: [web] }] }
        volumes: [{ name: data, persistentVolumeClaim: { claimName: web } }]
        initContainers: [{ name: proxy, image: envoy, restartPolicy: Always }]
        containers:
          - name: web
            env: [{ name: PORT, value: '8080' }]
            resources: { requests: { cpu: 100m }, limits: { memory: 1Gi } }
            lifecycle: { preStop: { exec: { command: [sh, -c, sleep 20] } } }
            readinessProbe: { httpGet: { path: /, port: 8080 }, periodSeconds: 5 }
            livenessProbe: { httpGet: { path: /, port: 8080 }, failureThreshold: 1 }
  ---
  kind: StatefulSet
  metadata: { name: db }
  spec:
    updateStrategy: { rollingUpdate: { partition: 0 } }
    volumeClaimTemplates: [{ metadata: { name: data }, spec: { accessModes: [ReadWriteOnce] } }]
  ---
  kind: Job
  metadata: { name: copy, annotations: { helm.sh/hook: pre-upgrade } }
  spec: { template: { metadata: { labels: { app: web } } } }
  ---
  { kind: CronJob, apiVersion: batch/v1beta1, metadata: { name: report } }
  ---
  { kind: Service, spec: { type: LoadBalancer } }
  ---
  kind: Ingress
  ---
  { kind: PodDisruptionBudget, spec: { maxUnavailable: 10% } }
  ---
  kind: HorizontalPodAutoscaler
  spec:
    minReplicas: 2
    metrics: [{ type: Resource, resource: { name: memory, target: { type: Utilization } } }]
  ---
  { kind: ScaledObject, metadata: { name: db }, spec: { minReplicaCount: 1, triggers: [{ type: cpu }] } }
  ---
  { kind: PersistentVolumeClaim, spec: { accessModes: [ReadWriteOnce] } }
  ---
  { kind: ResourceQuota, spec: { hard: { pods: 4, requests.cpu: '1' } } }
  ---
  kind: ValidatingWebhookConfiguration
  webhooks:
    - name: check.example.com
      clientConfig: { service: { name: web, namespace: default } }
      namespaceSelector: {}
      rules: [{ apiGroups: [''], operations: [CREATE], resources: [pods] }]
  ---
  { kind: HelmRelease, apiVersion: helm.toolkit.fluxcd.io/v2 }
`);
