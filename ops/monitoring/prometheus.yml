# The Compose stack's Prometheus. With --processes N, list N consecutive ports.
global:
  scrape_interval: 15s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: tailsieve
    static_configs:
      - targets: ["worker:9464"]
  # A job of its own, since a replay that has ended is no outage.
  - job_name: tailsieve-replay
    static_configs:
      - targets: ["replay:9464"]
