# Whoever reaches Ray can run code on it, so the token is not left as the only guard.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: islands
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/part-of: fuzzy-islands}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/part-of: fuzzy-islands}
    # The operator asks the Jobs API how a RayJob is doing.
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kuberay}
      ports: [{port: 8265}]
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: 9464}]
