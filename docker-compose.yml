# Every compose command reads .env, so the password is set once:
# (umask 077 && echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" >.env)
# docker compose up -d
# docker compose exec berth berth token create first-admin --role admin
services:
  berth:
    build: .
    init: true
    restart: unless-stopped
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      BERTH_DATABASE_URL: postgresql://berth@postgres/berth
      PGPASSWORD: ${POSTGRES_PASSWORD:?put it in a file named .env}
      BERTH_HOST: 0.0.0.0
      BERTH_AUTH: tokens
    ports:
      # To publish it beyond loopback, set BERTH_TLS_CERT and BERTH_TLS_KEY, or put a TLS proxy in front.
      - 127.0.0.1:8778:8778
    stop_grace_period: 35s

  postgres:
    image: postgres:17
    # Docker's 64 MB is too little for PostgreSQL's parallel queries, which an audit can start.
    shm_size: 1gb
    restart: unless-stopped
    environment:
      POSTGRES_USER: berth
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it in a file named .env}
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, berth]
      interval: 2s
      retries: 30
    volumes:
      - postgres:/var/lib/postgresql/data

volumes:
  postgres:
