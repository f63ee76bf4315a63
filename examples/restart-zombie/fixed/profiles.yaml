apiVersion: apps/v1
kind: Deployment
metadata:
  name: profiles
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: profiles
  template:
    metadata:
      labels:
        app: profiles
    spec:
      securityContext:
        runAsUser: 10001
      containers:
        - name: profiles
          image: example.com/shop/profiles:7.3.0
          ports:
            - name: http
              containerPort: 8080
          readinessProbe:
            httpGet: { path: /readyz, port: 9810 }
            periodSeconds: 2
          livenessProbe:
            httpGet: { path: /livez, port: 9810 }
            periodSeconds: 5
---
apiVersion: v1
kind: Service
metadata:
  name: profiles
  namespace: shop
spec:
  type: ClusterIP
  selector:
    app: profiles
  ports:
    - port: 80
      targetPort: http
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: profiles
  namespace: shop
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: profiles
