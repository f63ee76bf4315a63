apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: orders-staging
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/shop/platform.git
    path: examples/gitops/charts/orders
    helm:
      releaseName: orders
      valueFiles: [../../environments/staging/orders.yaml]
  destination:
    name: staging
    namespace: shop
