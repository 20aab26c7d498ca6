apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: islands
resources: [namespace.yaml, raycluster.yaml, networkpolicy.yaml, podmonitor.yaml]
configMapGenerator:
  - name: islands
    literals:
      # Where a submitted job's run folder goes. It has to outlive the pods.
      - ISLANDS_RUNS=s3://islands/runs
      - ISLANDS_METRICS_HOST=0.0.0.0
generatorOptions:
  # kustomize would not follow a changed name into Ray's resources.
  disableNameSuffixHash: true
