# Two replicas behind HAProxy, with the example inventory mounted as `prod`.
#   openssl rand -hex 32 > examples/deploy/token
#   docker compose -f examples/deploy/compose.yaml up --build
x-replica: &replica
  build: ../..
  read_only: true
  cap_drop: [ALL]
  mem_limit: 3g
  stop_grace_period: 30s  # Above --drain-seconds plus --shutdown-seconds.
  restart: unless-stopped
  environment:
    HOSTORDER_INVENTORY: prod=/inventory
    HOSTORDER_TOKEN_FILE: /run/secrets/token
  secrets: [token]
  volumes:
    # Mount the directory: a mounted file would not follow a rename.
    - ../inventory:/inventory:ro

services:
  hostorder-a: *replica
  hostorder-b: *replica
  haproxy:
    image: haproxy:lts-alpine
    ports: ["127.0.0.1:8080:8080"]
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    depends_on:
      hostorder-a: {condition: service_healthy}
      hostorder-b: {condition: service_healthy}

secrets:
  token:
    file: ./token
