# Each alert has an entry in docs/runbook.md and cases in alerts.test.yml.
groups:
  - name: tailsieve
    interval: 1m
    rules:
      # Workers name their consumer group in tailsieve_worker_info alone.
      - record: group:tailsieve_records:rate10m
        expr: sum by (group) (rate(tailsieve_records_total[10m]) * on (job, instance) group_left (group) tailsieve_worker_info)
      - record: group:tailsieve_dead_letters:rate10m
        expr: sum by (group) (rate(tailsieve_dead_letters_total[10m]) * on (job, instance) group_left (group) tailsieve_worker_info)
      - record: group_decision:tailsieve_verdicts:rate10m
        expr: sum by (group, decision) (rate(tailsieve_verdicts_total[10m]) * on (job, instance) group_left (group) tailsieve_worker_info)

      - alert: TailsieveStalled
        expr: |
          sum by (job, instance) (increase(tailsieve_batches_total[5m])) == 0
          and on (job, instance) (tailsieve_lag_records > 0 or increase(tailsieve_recoveries_total[5m]) > 0)
        for: 5m
        labels: {severity: page}
        annotations:
          summary: A worker has work and commits nothing.
          runbook: docs/runbook.md#tailsievestalled

      - alert: TailsieveLagging
        expr: |
          sum by (group) (tailsieve_lag_records * on (job, instance) group_left (group) tailsieve_worker_info)
          > clamp_min(300 * group:tailsieve_records:rate10m, 1000)
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: The backlog is more than five minutes of work.
          runbook: docs/runbook.md#tailsievelagging

      - alert: TailsieveAbsent
        expr: |
          (group by (group) (last_over_time(tailsieve_worker_info[1d])) unless on (group) tailsieve_worker_info)
          or absent_over_time(tailsieve_worker_info[1d])
        for: 5m
        labels: {severity: page}
        annotations:
          summary: No worker answers.
          runbook: docs/runbook.md#tailsieveabsent

      - alert: TailsieveWorkerDown
        expr: up{job="tailsieve"} == 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: One worker does not answer.
          runbook: docs/runbook.md#tailsieveworkerdown

      - alert: TailsieveIdle
        expr: group:tailsieve_records:rate10m == 0
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: No input arrives, or the broker is away.
          runbook: docs/runbook.md#tailsieveidle

      # Resets mostly happen at start-up, before the first scrape, where increase() cannot see them.
      - alert: TailsieveRecordsLost
        expr: time() - (max_over_time(tailsieve_offset_reset_timestamp_seconds[1h]) > 0) < 3600
        labels: {severity: page}
        annotations:
          summary: Records left the log before they were judged.
          runbook: docs/runbook.md#tailsieverecordslost

      - alert: TailsieveDeadLettersHigh
        expr: group:tailsieve_dead_letters:rate10m / group:tailsieve_records:rate10m > 0.05
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Over 5% of the input is dead-lettered.
          runbook: docs/runbook.md#tailsievedeadlettershigh

      - alert: TailsieveAcceptRatioShifted
        expr: |
          abs(
            sum by (group) (group_decision:tailsieve_verdicts:rate10m{decision="accept"})
            / (sum by (group) (group_decision:tailsieve_verdicts:rate10m) > 0.5)
            -
            sum by (group) (sum_over_time(group_decision:tailsieve_verdicts:rate10m{decision="accept"}[1d] offset 1h))
            / sum by (group) (sum_over_time(group_decision:tailsieve_verdicts:rate10m[1d] offset 1h))
          ) > 0.15
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: The accepted share is over 15 points from the last day's.
          runbook: docs/runbook.md#tailsieveacceptratioshifted

      - alert: TailsieveSnapshotStale
        expr: |
          max by (group) (
            (time() - tailsieve_snapshot_created_timestamp_seconds) * on (job, instance) group_left (group) tailsieve_worker_info
          ) > 30 * 86400
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: The serving snapshot is over 30 days old.
          runbook: docs/runbook.md#tailsievesnapshotstale

      - alert: TailsieveSnapshotRefused
        expr: tailsieve_snapshot_refused == 1
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: The active version cannot be served.
          runbook: docs/runbook.md#tailsievesnapshotrefused

      - alert: TailsieveSnapshotsDiffer
        expr: |
          count by (group) (
            group by (group, snapshot) (tailsieve_snapshot_info * on (job, instance) group_left (group) tailsieve_worker_info)
          ) > 1
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: Workers of one group serve different snapshots.
          runbook: docs/runbook.md#tailsievesnapshotsdiffer
