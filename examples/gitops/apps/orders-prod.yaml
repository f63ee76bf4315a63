apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: orders-prod
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/shop/platform.git
    path: examples/gitops/charts/orders
    helm:
      releaseName: orders
      valueFiles: [../../environments/prod/orders.yaml]
  destination:
    name: prod
    namespace: shop
