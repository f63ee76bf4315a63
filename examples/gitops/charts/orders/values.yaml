image: example.com/shop/orders:1.4.0
replicas: 2
budget:
  maxUnavailable: 1
