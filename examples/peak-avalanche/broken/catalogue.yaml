apiVersion: apps/v1
kind: Deployment
metadata:
  name: catalogue
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: catalogue
  template:
    metadata:
      labels:
        app: catalogue
    spec:
      containers:
        - name: nginx
          image: nginx:1.27-alpine
          ports:
            - name: http
              containerPort: 8080
          readinessProbe:
            httpGet: { path: /ping, port: http }
            periodSeconds: 2
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
          volumeMounts:
            - name: nginx
              mountPath: /etc/nginx/conf.d
        - name: php
          image: example.com/shop/catalogue:11.4.2
          ports:
            - name: fastcgi
              containerPort: 9000
          livenessProbe:
            httpGet: { path: /ping, port: 8080 }
            periodSeconds: 2
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
          resources:
            limits: { memory: 1536Mi }
      volumes:
        - name: nginx
          configMap:
            name: catalogue-nginx
---
apiVersion: v1
kind: Service
metadata:
  name: catalogue
  namespace: shop
spec:
  type: ClusterIP
  selector:
    app: catalogue
  ports:
    - port: 80
      targetPort: http
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: catalogue
  namespace: shop
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: catalogue
