apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata:
  name: shop
  region: eu-west-1
availabilityZones: [eu-west-1a, eu-west-1b, eu-west-1c]
managedNodeGroups:
  - name: general
    instanceType: m6i.large
    desiredCapacity: 3
