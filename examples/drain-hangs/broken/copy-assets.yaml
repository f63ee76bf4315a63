apiVersion: batch/v1
kind: Job
metadata:
  name: copy-assets
  namespace: shop
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  template:
    metadata:
      labels:
        app: web
    spec:
      restartPolicy: Never
      containers:
        - name: copy
          image: example.com/shop/storefront:4.2.0
          args: [copy-assets]
