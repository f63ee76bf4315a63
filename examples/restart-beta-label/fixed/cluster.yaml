# What `kubectl get nodes,statefulsets,pods -o yaml` shows, cut down to what matters.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-1
      labels:
        kubernetes.io/hostname: worker-1
        node.kubernetes.io/instance-type: r6i.large
    status:
      allocatable: { cpu: 1930m, memory: 15Gi, pods: '29' }
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-2
      labels:
        kubernetes.io/hostname: worker-2
        node.kubernetes.io/instance-type: r6i.large
    status:
      allocatable: { cpu: 1930m, memory: 15Gi, pods: '29' }
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata:
      name: search
      namespace: shop
    spec:
      serviceName: search
      selector:
        matchLabels: { app: search }
      template:
        metadata:
          labels: { app: search }
        spec:
          nodeSelector:
            node.kubernetes.io/instance-type: r6i.large
          containers:
            - name: search
              image: example.com/shop/search:5.0.2
  - apiVersion: v1
    kind: Pod
    metadata:
      name: search-0
      namespace: shop
      labels: { app: search }
      ownerReferences:
        - { apiVersion: apps/v1, kind: StatefulSet, name: search, controller: true }
    spec:
      nodeName: worker-1
      nodeSelector:
        node.kubernetes.io/instance-type: r6i.large
      containers:
        - name: search
          image: example.com/shop/search:5.0.2
    status:
      phase: Running
      conditions:
        - { type: Ready, status: 'True' }
