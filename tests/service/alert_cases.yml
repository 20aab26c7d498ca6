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
