/** One file of services, about 1.5 kB each. With findings, no budget allows an eviction. */
export function services(count, { hasFindings = false } = {}) {
  return Array.from({ length: count }, (_, index) => service(`service-${index}`, hasFindings)).join(
    '---\n',
  );
}

// All share one namespace and one label, which is the worst case for matching selectors.
const service = (name, hasFinding) => `apiVersion: v1
kind: ConfigMap
metadata:
  name: ${name}
data:
  settings.yaml: |
    server:
      port: 8080
      name: ${name}
    log:
      level: info
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
spec:
  replicas: 3
  selector:
    matchLabels:
      team: shop
      app: ${name}
  template:
    metadata:
      labels:
        team: shop
        app: ${name}
    spec:
      volumes:
        - name: settings
          configMap:
            name: ${name}
      containers:
        - name: web
          image: example.com/${name}:1.0.0
          command: [/bin/sh, -c]
          args:
            - |
              set -e
              echo "starting ${name}"
              exec /app/server --config /etc/app/settings.yaml
          volumeMounts:
            - name: settings
              mountPath: /etc/app
          ports:
            - containerPort: 8080
          readinessProbe:
            httpGet:
              path: /ready
              port: 8080
          lifecycle:
            preStop:
              sleep:
                seconds: 5
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
---
apiVersion: v1
kind: Service
metadata:
  name: ${name}
spec:
  selector:
    team: shop
    app: ${name}
  ports:
    - port: 80
      targetPort: 8080
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ${name}
spec:
  maxUnavailable: ${hasFinding ? 0 : 1}
  selector:
    matchLabels:
      team: shop
      app: ${name}
`;
