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

      - alert: IslandsJobDied
        expr: islands_run_state{state=~"failed|lost"} == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.run }} is {{ $labels.state }}."
          action: Read its log, then submit it again with the same --out.
