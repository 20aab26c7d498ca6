# A cluster that a team shares. It adds workers while jobs want more, and drops idle ones.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
images:
  - {name: fuzzy-islands, newName: registry.example.com/fuzzy-islands}
patches:
  - target: {kind: RayCluster}
    path: autoscaling.yaml
