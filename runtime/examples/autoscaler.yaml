# Requests that wait on a database use no CPU, so this scales on how full the slots are.
# It needs an adapter, such as prometheus-adapter, that serves the metric for pods.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: web
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Pods
      pods:
        metric: { name: seatrial_utilisation_ratio }
        target: { type: AverageValue, averageValue: 600m }
