# promtool test rules ops/monitoring/alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: "TailsieveStalled: lag and no commit, beside an idle worker and a busy one"
    interval: 1m
    input_series:
      - {series: 'tailsieve_batches_total{job="tailsieve",instance="a"}', values: '7x30'}
      - {series: 'tailsieve_lag_records{job="tailsieve",instance="a",partition="0"}', values: '5x30'}
      - {series: 'tailsieve_batches_total{job="tailsieve",instance="b"}', values: '7x30'}
      - {series: 'tailsieve_lag_records{job="tailsieve",instance="b",partition="0"}', values: '0x30'}
      - {series: 'tailsieve_batches_total{job="tailsieve",instance="c"}', values: '0+9x30'}
      - {series: 'tailsieve_lag_records{job="tailsieve",instance="c",partition="0"}', values: '5x30'}
    alert_rule_test:
      - {eval_time: 3m, alertname: TailsieveStalled, exp_alerts: []}
      - eval_time: 15m
        alertname: TailsieveStalled
        exp_alerts:
          - exp_labels: {severity: page, job: tailsieve, instance: a}
            exp_annotations:
              summary: A worker has work and commits nothing.
              runbook: docs/runbook.md#tailsievestalled

  - name: "TailsieveStalled: failing again and again, with no known lag"
    interval: 1m
    input_series:
      - {series: 'tailsieve_batches_total{job="tailsieve",instance="a"}', values: '7x30'}
      - {series: 'tailsieve_recoveries_total{job="tailsieve",instance="a"}', values: '0+2x30'}
    alert_rule_test:
      - eval_time: 15m
        alertname: TailsieveStalled
        exp_alerts:
          - exp_labels: {severity: page, job: tailsieve, instance: a}
            exp_annotations:
              summary: A worker has work and commits nothing.
              runbook: docs/runbook.md#tailsievestalled

  - name: "TailsieveLagging: the same lag is long for a slow group and short for a fast one"
    interval: 1m
    input_series:
      - {series: 'tailsieve_worker_info{job="tailsieve",instance="a",group="g"}', values: '1x200'}
      - {series: 'tailsieve_records_total{job="tailsieve",instance="a"}', values: '0+600x60'}
      - {series: 'tailsieve_lag_records{job="tailsieve",instance="a",partition="0"}', values: '50000x60'}
      - {series: 'tailsieve_worker_info{job="tailsieve",instance="b",group="fast"}', values: '1x200'}
      - {series: 'tailsieve_records_total{job="tailsieve",instance="b"}', values: '0+600000x60'}
      - {series: 'tailsieve_lag_records{job="tailsieve",instance="b",partition="0"}', values: '50000x60'}
    alert_rule_test:
      - {eval_time: 10m, alertname: TailsieveLagging, exp_alerts: []}
      - eval_time: 30m
        alertname: TailsieveLagging
        exp_alerts:
          - exp_labels: {severity: ticket, group: g}
            exp_annotations:
              summary: The backlog is more than five minutes of work.
              runbook: docs/runbook.md#tailsievelagging

  - name: "TailsieveAbsent: one group vanishes while another runs"
    interval: 1m
    input_series:
      - {series: 'tailsieve_worker_info{job="tailsieve",instance="a",group="g"}', values: '1x10 stale'}
      - {series: 'tailsieve_worker_info{job="tailsieve",instance="b",group="other"}', values: '1x200'}
    alert_rule_test:
      - {eval_time: 10m, alertname: TailsieveAbsent, exp_alerts: []}
      - eval_time: 25m
        alertname: TailsieveAbsent
        exp_alerts:
          - exp_labels: {severity: page, group: g}
            exp_annotations:
              summary: No worker answers.
              runbook: docs/runbook.md#tailsieveabsent

  - name: "TailsieveAbsent: no worker was ever seen"
    interval: 1m
    input_series: []
    alert_rule_test:
      - {eval_time: 2m, alertname: TailsieveAbsent, exp_alerts: []}
      - eval_time: 10m
        alertname: TailsieveAbsent
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: No worker answers.
              runbook: docs/runbook.md#tailsieveabsent

  - name: "TailsieveWorkerDown: a long outage and a restart"
    interval: 1m
    input_series:
      - {series: 'up{job="tailsieve",instance="a"}', values: '0x30'}
      - {series: 'up{job="tailsieve",instance="b"}', values: '1x12 0 0 0 1x20'}
    alert_rule_test:
      - {eval_time: 5m, alertname: TailsieveWorkerDown, exp_alerts: []}
      - eval_time: 15m
        alertname: TailsieveWorkerDown
        exp_alerts:
          - exp_labels: {severity: ticket, job: tailsieve, instance: a}
            exp_annotations:
              summary: One worker does not answer.
              runbook: docs/runbook.md#tailsieveworkerdown

  - name: "TailsieveIdle: the input stops"
    interval: 1m
    input_series:
      - {series: 'tailsieve_worker_info{job="tailsieve",instance="a",group="g"}', values: '1x200'}
      - {series: 'tailsieve_records_total{job="tailsieve",instance="a"}', values: '0+60x40 2400x60'}
    alert_rule_test:
      - {eval_time: 40m, alertname: TailsieveIdle, exp_alerts: []}
      - eval_time: 90m
        alertname: TailsieveIdle
        exp_alerts:
          - exp_labels: {severity: ticket, group: g}
            exp_annotations:
              summary: No input arrives, or the broker is away.
              runbook: docs/runbook.md#tailsieveidle

  - name: "TailsieveRecordsLost: a reset before the first scrape"
    interval: 1m
    input_series:
      - {series: 'tailsieve_offset_reset_timestamp_seconds{job="tailsieve",instance="a"}', values: '_x10 570x90'}
      - {series: 'tailsieve_offset_reset_timestamp_seconds{job="tailsieve",instance="b"}', values: '0x100'}
    alert_rule_test:
      - {eval_time: 5m, alertname: TailsieveRecordsLost, exp_alerts: []}
      - eval_time: 11m
        alertname: TailsieveRecordsLost
        exp_alerts:
          - exp_labels: {severity: page, job: tailsieve, instance: a}
            exp_annotations:
              summary: Records left the log before they were judged.
              runbook: docs/runbook.md#tailsieverecordslost
      - {eval_time: 80m, alertname: TailsieveRecordsLost, exp_alerts: []}

  - name: "TailsieveRecordsLost: the worker restarts just after a reset"
    interval: 1m
    input_series:
      - {series: 'tailsieve_offset_reset_timestamp_seconds{job="tailsieve",instance="a"}', values: '0x9 570 0x90'}
    alert_rule_test:
      - {eval_time: 5m, alertname: TailsieveRecordsLost, exp_alerts: []}
      - eval_time: 30m
        alertname: TailsieveRecordsLost
        exp_alerts:
          - exp_labels: {severity: page, job: tailsieve, instance: a}
            exp_annotations:
              summary: Records left the log before they were judged.
              runbook: docs/runbook.md#tailsieverecordslost
      - {eval_time: 80m, alertname: TailsieveRecordsLost, exp_alerts: []}

  - name: "TailsieveDeadLettersHigh: 1%, then 10%"
    interval: 1m
    input_series:
      - {series: 'tailsieve_worker_info{job="tailsieve",instance="a",group="g"}', values: '1x200'}
      - {series: 'tailsieve_records_total{job="tailsieve",instance="a"}', values: '0+1000x90'}
      - {series: 'tailsieve_dead_letters_total{job="tailsieve",instance="a",cause="malformed"}', values: '0+10x40 500+100x49'}
    alert_rule_test:
      - {eval_time: 40m, alertname: TailsieveDeadLettersHigh, exp_alerts: []}
      - eval_time: 80m
        alertname: TailsieveDeadLettersHigh
        exp_alerts:
          - exp_labels: {severity: ticket, group: g}
            exp_annotations:
              summary: Over 5% of the input is dead-lettered.
              runbook: docs/runbook.md#tailsievedeadlettershigh

  - name: "TailsieveAcceptRatioShifted: from 70% to 30%"
    interval: 1m
    input_series:
      - {series: 'tailsieve_worker_info{job="tailsieve",instance="a",group="g"}', values: '1x200'}
      - {series: 'tailsieve_verdicts_total{job="tailsieve",instance="a",decision="accept"}', values: '0+700x120 84300+300x79'}
      - {series: 'tailsieve_verdicts_total{job="tailsieve",instance="a",decision="reject"}', values: '0+300x120 36700+700x79'}
    alert_rule_test:
      - {eval_time: 120m, alertname: TailsieveAcceptRatioShifted, exp_alerts: []}
      - eval_time: 170m
        alertname: TailsieveAcceptRatioShifted
        exp_alerts:
          - exp_labels: {severity: ticket, group: g}
            exp_annotations:
              summary: The accepted share is over 15 points from the last day's.
              runbook: docs/runbook.md#tailsieveacceptratioshifted

  - name: "TailsieveAcceptRatioShifted: too few verdicts to tell"
    interval: 1m
    input_series:
      - {series: 'tailsieve_worker_info{job="tailsieve",instance="a",group="g"}', values: '1x200'}
      - {series: 'tailsieve_verdicts_total{job="tailsieve",instance="a",decision="accept"}', values: '0+7x120 843+3x79'}
      - {series: 'tailsieve_verdicts_total{job="tailsieve",instance="a",decision="reject"}', values: '0+3x120 367+7x79'}
    alert_rule_test:
      - {eval_time: 170m, alertname: TailsieveAcceptRatioShifted, exp_alerts: []}

  - name: "TailsieveSnapshotStale: 31 days old, then replaced"
    interval: 1m
    input_series:
      - {series: 'tailsieve_worker_info{job="tailsieve",instance="a",group="g"}', values: '1x200'}
      - {series: 'tailsieve_snapshot_created_timestamp_seconds{job="tailsieve",instance="a"}', values: '-2678400x30 1800x30'}
    alert_rule_test:
      - eval_time: 25m
        alertname: TailsieveSnapshotStale
        exp_alerts:
          - exp_labels: {severity: ticket, group: g}
            exp_annotations:
              summary: The serving snapshot is over 30 days old.
              runbook: docs/runbook.md#tailsievesnapshotstale
      - {eval_time: 55m, alertname: TailsieveSnapshotStale, exp_alerts: []}

  - name: "TailsieveSnapshotRefused: refused, then mended"
    interval: 1m
    input_series:
      - {series: 'tailsieve_snapshot_refused{job="tailsieve",instance="a"}', values: '0x4 1x10 0x10'}
    alert_rule_test:
      - {eval_time: 7m, alertname: TailsieveSnapshotRefused, exp_alerts: []}
      - eval_time: 13m
        alertname: TailsieveSnapshotRefused
        exp_alerts:
          - exp_labels: {severity: ticket, job: tailsieve, instance: a}
            exp_annotations:
              summary: The active version cannot be served.
              runbook: docs/runbook.md#tailsievesnapshotrefused
      - {eval_time: 20m, alertname: TailsieveSnapshotRefused, exp_alerts: []}

  - name: "TailsieveSnapshotsDiffer: one worker swaps late; another group has its own snapshot"
    interval: 1m
    input_series:
      - {series: 'tailsieve_worker_info{job="tailsieve",instance="a",group="g"}', values: '1x200'}
      - {series: 'tailsieve_worker_info{job="tailsieve",instance="b",group="g"}', values: '1x200'}
      - {series: 'tailsieve_worker_info{job="tailsieve",instance="c",group="other"}', values: '1x200'}
      - {series: 'tailsieve_snapshot_info{job="tailsieve",instance="a",snapshot="new"}', values: '1x40'}
      - {series: 'tailsieve_snapshot_info{job="tailsieve",instance="b",snapshot="old"}', values: '1x20 stale'}
      - {series: 'tailsieve_snapshot_info{job="tailsieve",instance="b",snapshot="new"}', values: '_x21 1x19'}
      - {series: 'tailsieve_snapshot_info{job="tailsieve",instance="c",snapshot="own"}', values: '1x40'}
    alert_rule_test:
      - {eval_time: 5m, alertname: TailsieveSnapshotsDiffer, exp_alerts: []}
      - eval_time: 15m
        alertname: TailsieveSnapshotsDiffer
        exp_alerts:
          - exp_labels: {severity: ticket, group: g}
            exp_annotations:
              summary: Workers of one group serve different snapshots.
              runbook: docs/runbook.md#tailsievesnapshotsdiffer
      - {eval_time: 30m, alertname: TailsieveSnapshotsDiffer, exp_alerts: []}
