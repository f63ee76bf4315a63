apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      terminationGracePeriodSeconds: 10
      containers:
        - name: web
          image: web
          ports:
            - containerPort: 8080
          # The same for all: a deleted pod loses its endpoint whatever its readiness says.
          readinessProbe:
            tcpSocket: { port: 8080 }
            periodSeconds: 1
