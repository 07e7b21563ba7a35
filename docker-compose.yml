# Copy deploy/example.env to .env, fill in its secrets, and run `docker compose up --detach`.
name: crowdscribe

x-service: &service
  restart: unless-stopped
  logging: {driver: local}

x-checks: &checks
  interval: 15s
  timeout: 10s
  retries: 4
  start_period: 1m

x-role: &role
  <<: *service
  build:
    context: .
    args:
      TORCH_INDEX: ${TORCH_INDEX:-}
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    CROWDSCRIBE_SECRET_KEY: ${CROWDSCRIBE_SECRET_KEY:?set it in .env}
    CROWDSCRIBE_URL: ${CROWDSCRIBE_URL:-http://localhost}
    CROWDSCRIBE_LIVE_URL: ${CROWDSCRIBE_URL:-http://localhost}
    CROWDSCRIBE_PROXIES: "*" # Only the proxy has a port outside.
    CROWDSCRIBE_LOG_LEVEL: ${CROWDSCRIBE_LOG_LEVEL:-INFO}
    CROWDSCRIBE_METRICS_TOKEN: ${CROWDSCRIBE_METRICS_TOKEN:-}
    CROWDSCRIBE_DRAFTING_MODEL: ${CROWDSCRIBE_DRAFTING_MODEL:-}
    HF_HOME: /data/hub
    HF_HUB_OFFLINE: ${HF_HUB_OFFLINE:-0}
    DATABASE_URL: postgres://crowdscribe:${POSTGRES_PASSWORD:?set it in .env}@database/crowdscribe
    REDIS_URL: redis://redis/0
    CROWDSCRIBE_S3_BUCKET: ${CROWDSCRIBE_S3_BUCKET:-}
    CROWDSCRIBE_S3_ENDPOINT: ${CROWDSCRIBE_S3_ENDPOINT:-}
    CROWDSCRIBE_S3_PREFIX: ${CROWDSCRIBE_S3_PREFIX:-}
    AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:-}
    AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:-}
    AWS_DEFAULT_REGION: ${AWS_DEFAULT_REGION:-us-east-1}
    EMAIL_URL: ${EMAIL_URL:-}
    CROWDSCRIBE_EMAIL_FROM: ${CROWDSCRIBE_EMAIL_FROM:-}
    CROWDSCRIBE_PROLIFIC_URL: ${CROWDSCRIBE_PROLIFIC_URL:-}
  # With a bucket this volume stays empty, and the roles share no disk.
  volumes: ["files:/data/files"]
  depends_on:
    database: {condition: service_healthy}
    redis: {condition: service_healthy}
    storage: {condition: service_healthy, required: false}

x-worker: &worker
  <<: *role
  healthcheck:
    <<: *checks
    test: find "$$CROWDSCRIBE_DATA_DIR/worker.alive" -mmin -1 | grep -q .

services:
  proxy:
    <<: *service
    image: caddy:2.11
    environment:
      CROWDSCRIBE_URL: ${CROWDSCRIBE_URL:-http://localhost}
    ports: ["80:80", "443:443"]
    volumes: ["./deploy/Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    depends_on: [web, live]
    healthcheck:
      <<: *checks
      test: nc -z 127.0.0.1 80

  web:
    <<: *role
    command: crowdscribe web --host 0.0.0.0
    healthcheck:
      <<: *checks
      test: python -c "import urllib.request as u; u.urlopen('http://127.0.0.1:$${PORT:-8000}/healthz')"

  live: # Exactly one: it holds the running events.
    <<: *role
    command: crowdscribe live --host 0.0.0.0
    volumes: ["files:/data/files", "hub:/data/hub"]
    healthcheck:
      <<: *checks
      test: python -c "import urllib.request as u; u.urlopen('http://127.0.0.1:$${PORT:-8001}/healthz')"

  short-worker: # Consensus never waits behind an experiment.
    <<: *worker
    command: crowdscribe worker --queue short --concurrency 1

  worker:
    <<: *worker
    command: crowdscribe worker --queue long --queue bulk
    cpu_shares: 256

  model-worker: # Each holds one model, and uses one core. Add more with --scale.
    <<: *worker
    command: crowdscribe worker --queue model
    volumes: ["files:/data/files", "hub:/data/hub"]
    cpu_shares: 256

  scheduler:
    <<: *role
    command: crowdscribe scheduler
    healthcheck:
      <<: *checks
      test: find "$$CROWDSCRIBE_DATA_DIR/scheduler.alive" -mmin -1 | grep -q .

  database:
    <<: *service
    image: postgres:15
    shm_size: 256m
    environment:
      POSTGRES_USER: crowdscribe
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      <<: *checks
      test: pg_isready --host 127.0.0.1 --username crowdscribe

  redis: # It holds only job ids, which the scheduler sends again, so it needs no volume.
    <<: *service
    image: redis:7
    command: redis-server --save ""
    healthcheck:
      <<: *checks
      test: redis-cli ping

  storage:
    <<: *service
    profiles: [s3]
    image: chrislusf/seaweedfs:4.18
    command: server -dir=/data -ip=127.0.0.1 -volume.max=0 -master.volumeSizeLimitMB=1024 -s3 -s3.ip.bind=0.0.0.0
    environment:
      AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:-}
      AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:-}
    volumes: ["objects:/data"]
    healthcheck:
      <<: *checks
      test: wget -q -O /dev/null http://127.0.0.1:8333/healthz

volumes:
  certificates:
  database:
  files:
  hub:
  objects:
