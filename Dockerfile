# retake with Chromium, and Node for steps in JavaScript.
FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --bin retake

FROM node:24-bookworm-slim
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates chromium fonts-liberation tini \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /source/target/release/retake /usr/local/bin/
WORKDIR /project
# tini reaps the browser's processes, and passes signals on.
ENTRYPOINT ["tini", "--", "retake"]
