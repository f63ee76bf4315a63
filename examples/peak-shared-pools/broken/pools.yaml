apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: general
spec:
  role: Node
  machineType: m6i.large
  minSize: 3
  maxSize: 3
  subnets: [eu-west-1a, eu-west-1b]
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: frontend
spec:
  role: Node
  machineType: m6i.large
  minSize: 2
  maxSize: 2
  subnets: [eu-west-1a, eu-west-1b]
  nodeLabels:
    node-role/frontend: 'true'
  taints:
    - node-role/frontend=true:NoSchedule
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: monitoring
spec:
  role: Node
  machineType: m6i.large
  minSize: 2
  maxSize: 2
  subnets: [eu-west-1a, eu-west-1b]
  nodeLabels:
    node-role/monitoring: 'true'
