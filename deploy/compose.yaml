# PostgreSQL, a server, a worker and a proxy. Settings go in .env beside this file; docs/hosting.md lists them.
name: sluice

x-sluice: &sluice
  build:
    context: ..
    dockerfile: deploy/Containerfile
    args:
      PACKAGES: ${PACKAGES:-}
  env_file: .env
  environment:
    REPOSITORY_URL: ${REPOSITORY_URL:?Set it to the address of the repository}
    DATABASE_URL: postgres://sluice:${POSTGRES_PASSWORD:?Set it to the output of openssl rand -hex 24}@database/sluice
    CONTRIB_PUBLIC_URL: https://${SLUICE_HOST:?Set it to the public name of this machine}
    CONTRIB_TRUSTED_PROXIES: 172.30.57.2
    CONTRIB_REGISTRATION: ${CONTRIB_REGISTRATION:-invite}
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt:
    - no-new-privileges:true
    # The sandbox needs no capability, but it makes user namespaces and mounts inside them, a fresh /proc included.
    - seccomp=unconfined
    - apparmor=unconfined
    - systempaths=unconfined

services:
  database:
    image: postgres:17
    environment:
      POSTGRES_USER: sluice
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it to the output of openssl rand -hex 24}
    volumes: [database:/var/lib/postgresql/data]
    restart: unless-stopped
    healthcheck:
      # Over TCP, since the image's set-up answers on the socket before the real server starts.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=sluice]
      interval: 5s
      start_period: 1m

  # It runs code too: it qualifies files, and verifies what you approve.
  server:
    <<: *sluice
    command: [serve, --host, 0.0.0.0, --no-worker]
    volumes: [server:/var/lib/sluice]
    # For the console, through an SSH tunnel.
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      database: { condition: service_healthy }
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8080/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      interval: 10s
      start_period: 10m

  # Each has a clone in a volume of its own, so `--scale worker=3` works. It has no port to check, and exits if it cannot start.
  worker:
    <<: *sluice
    command: [worker]
    depends_on:
      server: { condition: service_healthy }

  proxy:
    image: caddy:2
    environment:
      SLUICE_HOST: ${SLUICE_HOST:?Set it to the public name of this machine}
      SLUICE_SERVERS: server:8080
      CONSOLE_FROM: ${CONSOLE_FROM:-127.0.0.1}
    ports: ["80:80", "443:443"]
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, certificates:/data]
    networks:
      default: { ipv4_address: 172.30.57.2 }
    restart: unless-stopped
    depends_on:
      server: { condition: service_healthy }
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, http://127.0.0.1:2019/config/]
      interval: 10s

networks:
  default:
    ipam:
      # The proxy's address lies outside the range that others are given.
      config: [{ subnet: 172.30.57.0/24, ip_range: 172.30.57.128/25, gateway: 172.30.57.1 }]

volumes:
  database:
  server:
  certificates:
