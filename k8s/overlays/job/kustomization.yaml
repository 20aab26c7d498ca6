# One search on a cluster of its own, which is removed afterwards.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: islands
resources: [../../base, rayjob.yaml]
images:
  - {name: fuzzy-islands, newName: registry.example.com/fuzzy-islands}
configMapGenerator:
  - name: islands-job
    files: [job.toml]
    options: {disableNameSuffixHash: true}
# The base's cluster is not created. It gets the job file, and becomes the RayJob's own.
patches:
  - target: {kind: RayCluster}
    patch: |
      - {op: add, path: /metadata/annotations/config.kubernetes.io~1local-config, value: "true"}
      - op: add
        path: /spec/headGroupSpec/template/spec/volumes/-
        value: {name: job, configMap: {name: islands-job}}
      - op: add
        path: /spec/headGroupSpec/template/spec/containers/0/volumeMounts/-
        value: {name: job, mountPath: /etc/islands, readOnly: true}
replacements:
  - source: {kind: RayCluster, fieldPath: spec}
    targets:
      - select: {kind: RayJob}
        fieldPaths: [spec.rayClusterSpec]
