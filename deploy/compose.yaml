# A Ray cluster, Prometheus and Grafana on one machine. Ports are published on loopback only.
#   export RAY_AUTH_TOKEN=$(openssl rand -hex 32) GRAFANA_PASSWORD=$(openssl rand -hex 12)
#   docker compose -f deploy/compose.yaml up --build
name: islands

x-ray: &ray
  build: {context: .., dockerfile: deploy/Dockerfile}
  init: true
  shm_size: 2gb
  read_only: true
  tmpfs: ["/tmp:exec,mode=1777", "/home/islands:uid=1000"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  environment:
    RAY_AUTH_MODE: token
    RAY_AUTH_TOKEN: ${RAY_AUTH_TOKEN:?Set RAY_AUTH_TOKEN to a random secret}
    ISLANDS_RUNS: /runs
    ISLANDS_METRICS_HOST: 0.0.0.0

services:
  head:
    <<: *ray
    command: ray start --head --block --num-cpus=0 --dashboard-host=0.0.0.0
    ports: ["127.0.0.1:8265:8265"]
    volumes: ["runs:/runs"]
    healthcheck:
      test: [CMD, ray, health-check, --address, "127.0.0.1:6379"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *ray
    command: ray start --block --address=head:6379
    depends_on:
      head: {condition: service_healthy}

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?Set GRAFANA_PASSWORD for the user admin}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/islands.json
    volumes:
      - ./grafana/datasources.yaml:/etc/grafana/provisioning/datasources/islands.yaml:ro
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/islands.yaml:ro
      - ./grafana/islands.json:/etc/grafana/dashboards/islands.json:ro

volumes:
  runs:
  prometheus:
