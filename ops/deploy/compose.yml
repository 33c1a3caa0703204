# A trial stack for one machine: docker compose -f ops/deploy/compose.yml up --build
name: tailsieve

x-worker: &worker
  build: {context: ../.., dockerfile: ops/deploy/Dockerfile}
  environment:
    TAILSIEVE_BOOTSTRAP_SERVERS: kafka:9092
    TAILSIEVE_TOPIC: candidates
  # The transactional id is made of the host name and a token in /tmp, and must outlive the container.
  volumes: ["store:/var/lib/tailsieve:ro", "cache:/var/cache/tailsieve", "tmp:/tmp"]
  read_only: true
  cap_drop: [ALL]
  init: true
  stop_grace_period: 30s
  depends_on:
    topic: {condition: service_completed_successfully}
    snapshot: {condition: service_completed_successfully}

services:
  kafka:
    image: apache/kafka:4.1.2
    ports: ["127.0.0.1:19092:19092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:9092,CONTROLLER://:9093,HOST://:19092
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:9092,HOST://127.0.0.1:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT,HOST:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]
      interval: 15s
      timeout: 15s
      retries: 12

  topic:
    image: apache/kafka:4.1.2
    entrypoint: [/opt/kafka/bin/kafka-topics.sh]
    command: --bootstrap-server kafka:9092 --create --if-not-exists --topic candidates --partitions 4
    depends_on:
      kafka: {condition: service_healthy}

  snapshot:
    build:
      context: ../..
      dockerfile: ops/deploy/Dockerfile
      args: {EXTRAS: "[starter]"}
    # Builds only into an empty store.
    entrypoint: [sh, -c, 'test -e /var/lib/tailsieve/kb/ACTIVE || exec tailsieve "$$@"', sh]
    command: [build, --starter, --out, /var/lib/tailsieve/kb, --activate]
    volumes: ["store:/var/lib/tailsieve", "cache:/var/cache/tailsieve"]
    healthcheck: {disable: true}

  worker:
    <<: *worker
    command: [run]
    hostname: worker
    restart: unless-stopped
    ports: ["127.0.0.1:9464:9464"]

  replay:
    <<: *worker
    command: [replay, --name, trial, --from, 1d ago]
    hostname: replay
    profiles: [replay]

  prometheus:
    image: prom/prometheus:v2.53.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ../monitoring/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../monitoring/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus

  grafana:
    image: grafana/grafana:11.1.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
    volumes:
      - ../monitoring/grafana/datasources.yml:/etc/grafana/provisioning/datasources/tailsieve.yml:ro
      - ../monitoring/grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/tailsieve.yml:ro
      - ../monitoring/dashboards:/etc/tailsieve/dashboards:ro

volumes: {kafka: {}, store: {}, cache: {}, tmp: {}, prometheus: {}}
