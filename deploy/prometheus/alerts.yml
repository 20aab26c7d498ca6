groups:
  - name: islands
    rules:
      - alert: IslandsJobStalled
        expr: |
          islands_run_epoch_age_seconds > 900
          and on (instance, run) islands_run_state{state=~"starting|running"} == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.run }} has finished no epoch for 15 minutes."
          action: With no workers, the cluster has no free CPU. Otherwise look for a slow island.

      - alert: IslandsIslandRestarting
        expr: increase(islands_island_restarts_total[15m]) > 2.5
        labels: {severity: warning}
        annotations:
          summary: "Island {{ $labels.island }} of {{ $labels.run }} keeps losing its worker."
          action: Look for workers that run out of memory or are evicted.

      - alert: IslandsCheckpointOld
        expr: |
          islands_run_checkpoint_age_seconds > 1800
          and on (instance, run) islands_run_state{state="running"} == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.run }} would lose over 30 minutes of work if its driver died."
          action: Look for slow storage, or for epochs that are too long.

      # A head that is lost, or removed for a RayJob's retry, takes its metrics with it. So this goes by what was
      # last seen, and not by `up`: a head has no metrics before its first job either.
      - alert: IslandsJobDied
        expr: |
          max without (state) (
            max_over_time(islands_run_state{state="failed"}[15m]) == 1
            or last_over_time(islands_run_state{state="lost"}[15m]) == 1
            or (
              last_over_time(islands_run_state{state=~"starting|running"}[15m]) == 1
              unless on (instance, run) islands_run_state
              unless on (instance, run) last_over_time(islands_run_local[15m]) == 1
            )
          )
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.run }} has failed, or has lost its driver or its head."
          action: Read its log, then submit it again with the same --out. A RayJob retries by itself.
