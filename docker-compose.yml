# All of vetline on one machine, reachable only from it: see docs/operations.md.
name: vetline

x-vetline: &vetline
  build: .
  pull_policy: build
  init: true
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  stop_grace_period: 30s
  volumes:
    - ${VETLINE_CONFIG:-./vetline/operations/settings.toml}:/etc/vetline/vetline.toml:ro
  environment:
    VETLINE_CONFIG: /etc/vetline/vetline.toml
    VETLINE_KAFKA: kafka:9092
    VETLINE_REDIS: redis://redis:6379
    VETLINE_DATABASE: postgresql://vetline:${POSTGRES_PASSWORD:-vetline}@postgres/vetline
    VETLINE_AUDIT_KEY: ${VETLINE_AUDIT_KEY:-}
    VETLINE_MODEL_URL: ${VETLINE_MODEL_URL:-}
    VETLINE_MODEL_NAME: ${VETLINE_MODEL_NAME:-}
    VETLINE_MODEL_KEY: ${VETLINE_MODEL_KEY:-}
  depends_on:
    kafka: {condition: service_healthy}
    redis: {condition: service_healthy}
    postgres: {condition: service_healthy}
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
    interval: 15s
    start_period: 2m

services:
  preprocess: {<<: *vetline, command: worker preprocess --host 0.0.0.0 --port 8000}
  precheck: {<<: *vetline, command: worker precheck --host 0.0.0.0 --port 8000}
  analyze: {<<: *vetline, command: worker analyze --host 0.0.0.0 --port 8000}
  recheck: {<<: *vetline, command: worker recheck --host 0.0.0.0 --port 8000}
  decide: {<<: *vetline, command: worker decide --host 0.0.0.0 --port 8000}
  audit: {<<: *vetline, command: worker audit --host 0.0.0.0 --port 8000}
  replay: {<<: *vetline, command: worker replay --host 0.0.0.0 --port 8000}
  sink: {<<: *vetline, command: worker sink --host 0.0.0.0 --port 8000}

  console:
    <<: *vetline
    command: serve --host 0.0.0.0 --port 8000
    ports: ["127.0.0.1:8000:8000"]

  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    ports: ["127.0.0.1:19092:19092"]
    volumes: [kafka:/var/lib/kafka/data]
    environment:
      CLUSTER_ID: dmV0bGluZS1sb2NhbC0wMQ
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:9092,CONTROLLER://localhost:9093,HOST://:19092
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:9092,HOST://127.0.0.1:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT,HOST:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:9092"]
      interval: 15s
      start_period: 1m

  redis:
    image: redis:7.2
    restart: unless-stopped
    # Nothing in it must last: losing it costs time and model calls.
    command: [redis-server, --save, "", --maxmemory, 512mb, --maxmemory-policy, allkeys-lru]
    ports: ["127.0.0.1:16379:6379"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  postgres:
    image: postgres:16
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    ports: ["127.0.0.1:15432:5432"]
    volumes: [postgres:/var/lib/postgresql/data]
    environment:
      POSTGRES_USER: vetline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-vetline}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, vetline]
      interval: 5s
      start_period: 1m

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/vetline/dashboard.json
    volumes:
      - ./deploy/grafana/datasource.yaml:/etc/grafana/provisioning/datasources/vetline.yaml:ro
      - ./deploy/grafana/provider.yaml:/etc/grafana/provisioning/dashboards/vetline.yaml:ro
      - ./deploy/grafana/dashboard.json:/etc/grafana/vetline/dashboard.json:ro

volumes:
  kafka:
  postgres:
  prometheus:
