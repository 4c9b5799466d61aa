# `docker compose up` serves the dashboard. `--profile temporal` adds a server and workers. See docs/image.md.

x-lemnos: &lemnos
  build:
    context: .
    args:
      UID: ${LEMNOS_UID:-1000}
  image: lemnos
  # A worker pushes its checkpoints before it exits.
  stop_grace_period: 30s

x-mounts:
  - &login ${OPENCODE_DATA:-~/.local/share/opencode}:/home/lemnos/.local/share/opencode
  - &settings ${OPENCODE_CONFIG_DIR:-~/.config/opencode}:/home/lemnos/.config/opencode
  - &remote ${LEMNOS_REMOTE:-remote}:/remote.git

services:
  dashboard:
    <<: *lemnos
    command: lemnos dashboard --host 0.0.0.0 --port 4747
    environment:
      LEMNOS_DASHBOARD_PASSWORD: ${LEMNOS_DASHBOARD_PASSWORD:?Choose a password of 12 characters or more}
    ports:
      - 127.0.0.1:4747:4747
    volumes:
      - ${LEMNOS_PROJECT:?Give the path of your repository}:/project
      - *login
      - *settings
      - *remote

  temporal:
    profiles: [temporal]
    image: docker.io/temporalio/temporal
    command: server start-dev --ip 0.0.0.0
    healthcheck:
      test: [CMD, temporal, operator, cluster, health]
      interval: 3s
    ports:
      - 127.0.0.1:8233:8233

  worker:
    <<: *lemnos
    profiles: [temporal]
    command:
      - sh
      - -c
      - (test -d .git || git clone --quiet /remote.git .) && exec lemnos worker --temporal temporal:7233 --slots ${LEMNOS_SLOTS:-2}
    depends_on:
      temporal:
        condition: service_healthy
    deploy:
      replicas: ${LEMNOS_WORKERS:-2}
    restart: unless-stopped
    volumes:
      - *login
      - *settings
      - *remote

volumes:
  # Stands in for LEMNOS_REMOTE when the dashboard runs alone.
  remote:
