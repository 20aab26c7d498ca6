# For `promtool test rules`. Each alert has a run that must fire it and runs that must not.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'islands_run_state{run="stuck", state="running"}', values: 1x40}
      - {series: 'islands_run_epoch_age_seconds{run="stuck"}', values: 0+60x40}
      - {series: 'islands_run_checkpoint_age_seconds{run="stuck"}', values: 0+60x40}
      - {series: 'islands_run_state{run="well", state="running"}', values: 1x40}
      - {series: 'islands_run_state{run="well", state="failed"}', values: 0x40}
      - {series: 'islands_run_epoch_age_seconds{run="well"}', values: 20x40}
      - {series: 'islands_run_checkpoint_age_seconds{run="well"}', values: 20x40}
      - {series: 'islands_run_state{run="killed", state="running"}', values: 0x40}
      - {series: 'islands_run_state{run="killed", state="lost"}', values: 1x40}
      - {series: 'islands_run_epoch_age_seconds{run="killed"}', values: 5000x40}
      - {series: 'islands_run_checkpoint_age_seconds{run="killed"}', values: 5000x40}
      - {series: 'islands_island_restarts_total{run="well", island="0"}', values: 0x17 1 2x21}
      - {series: 'islands_island_restarts_total{run="well", island="1"}', values: 0x16 1 2 3x21}
    promql_expr_test:
      - expr: count by (alertname, run) (ALERTS{alertstate="firing"})
        eval_time: 14m
        exp_samples:
          - {labels: '{alertname="IslandsJobDied", run="killed"}', value: 1}
      - expr: count by (alertname, run, island) (ALERTS{alertstate="firing"})
        eval_time: 22m
        exp_samples:
          - {labels: '{alertname="IslandsJobDied", run="killed"}', value: 1}
          - {labels: '{alertname="IslandsJobStalled", run="stuck"}', value: 1}
          - {labels: '{alertname="IslandsIslandRestarting", run="well", island="1"}', value: 1}
      - expr: count by (alertname, run) (ALERTS{alertstate="firing"})
        eval_time: 38m
        exp_samples:
          - {labels: '{alertname="IslandsJobDied", run="killed"}', value: 1}
          - {labels: '{alertname="IslandsJobStalled", run="stuck"}', value: 1}
          - {labels: '{alertname="IslandsCheckpointOld", run="stuck"}', value: 1}

  # Heads that go away. Every run is last seen at 5m, and only some of them have died.
  - interval: 1m
    input_series:
      - {series: 'up{instance="unused"}', values: 0x40}
      - {series: 'up{instance="lost"}', values: 1x5 0x34}
      - {series: 'islands_run_state{instance="lost", run="cut", state="running"}', values: 1x5 stale}
      - {series: 'islands_run_local{instance="lost", run="cut"}', values: 0x5 stale}
      - {series: 'islands_run_state{instance="lost", run="done", state="running"}', values: 1x3 0 0 stale}
      - {series: 'islands_run_state{instance="lost", run="done", state="finished"}', values: 0x3 1 1 stale}
      # A RayJob's failure is scraped once, and its retry runs on another head.
      - {series: 'islands_run_state{instance="first", run="retried", state="running"}', values: 1x4 0 stale}
      - {series: 'islands_run_state{instance="first", run="retried", state="failed"}', values: 0x4 1 stale}
      - {series: 'islands_run_state{instance="second", run="retried", state="running"}', values: _x7 1x33}
      - {series: 'islands_run_state{instance="second", run="retried", state="failed"}', values: _x7 0x33}
      # The same for a driver that was killed, and so never said that it had failed.
      - {series: 'islands_run_state{instance="third", run="killed", state="starting"}', values: 1x5 stale}
      - {series: 'islands_run_state{instance="fourth", run="killed", state="running"}', values: _x7 1x33}
      # A local run's port closes as the run ends.
      - {series: 'islands_run_state{instance="laptop", run="local", state="running"}', values: 1x5 stale}
      - {series: 'islands_run_local{instance="laptop", run="local"}', values: 1x5 stale}
      # One scrape is missed, and one report is late.
      - {series: 'islands_run_state{instance="busy", run="missed", state="running"}', values: 1x5 stale 1x33}
      - {series: 'islands_run_state{instance="busy", run="late", state="lost"}', values: 0x5 1 0x33}
    promql_expr_test:
      - expr: count by (alertname, instance, run) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: []
      - expr: count by (alertname, instance, run) (max_over_time(ALERTS{alertstate="firing"}[9m]))
        eval_time: 9m
        exp_samples:
          - {labels: '{alertname="IslandsJobDied", instance="lost", run="cut"}', value: 1}
          - {labels: '{alertname="IslandsJobDied", instance="first", run="retried"}', value: 1}
          - {labels: '{alertname="IslandsJobDied", instance="third", run="killed"}', value: 1}
      - expr: count by (alertname, instance, run) (ALERTS)
        eval_time: 25m
        exp_samples: []
