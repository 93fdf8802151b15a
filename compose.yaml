# Not run yet. Put DB_PASSWORD in .env, and Waybill's settings (WAYBILL_IMAP_HOST=...) in waybill.env.
services:
  waybill:
    build:
      context: .
      dockerfile: Containerfile
    env_file: waybill.env
    environment:
      WAYBILL_DB_URL: jdbc:postgresql://db/waybill
      WAYBILL_DB_USERNAME: waybill
      WAYBILL_DB_PASSWORD: ${DB_PASSWORD:?}
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - ./routes:/var/lib/waybill/routes:ro
    depends_on:
      db:
        condition: service_healthy
    stop_grace_period: 90s # calls under way may finish
    restart: always
  db:
    image: postgres:17
    environment:
      POSTGRES_USER: waybill
      POSTGRES_PASSWORD: ${DB_PASSWORD:?}
    volumes:
      - db:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U waybill
      interval: 2s
      retries: 30
    restart: always
volumes:
  db:
