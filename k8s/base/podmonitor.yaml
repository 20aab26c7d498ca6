# This port takes no token, unlike that of Ray's own metrics. The NetworkPolicy guards it.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: islands
  labels:
    # kube-prometheus-stack reads only the monitors that name its Helm release.
    release: prometheus
spec:
  selector:
    matchLabels: {app.kubernetes.io/part-of: fuzzy-islands, app.kubernetes.io/component: head}
  podMetricsEndpoints:
    - {port: islands-metrics, path: /metrics, interval: 15s}
