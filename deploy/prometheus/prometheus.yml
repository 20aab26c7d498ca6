global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  # The head serves every job of its cluster, from the first job on.
  - job_name: islands
    static_configs:
      - targets: ["head:9464"]
