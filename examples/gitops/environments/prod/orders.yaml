replicas: 3
budget:
  maxUnavailable: 0
