apiVersion: 1
providers:
  - name: islands
    type: file
    options: {path: /etc/grafana/dashboards}
