# From the project's root: docker build -f deploy/Dockerfile -t stoa .

FROM rust:1.95-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM python:3.12-slim-bookworm
RUN apt-get update \
    && apt-get install --yes --no-install-recommends curl git openssh-client ripgrep tini \
    && rm -rf /var/lib/apt/lists/* \
    && pip install --no-cache-dir 'hermes-agent[mcp]==0.19.0' \
    && useradd --uid 1000 --create-home stoa \
    && chmod 1777 /home/stoa
COPY --from=build /source/target/release/stoa /usr/local/bin/stoa
# Any user id works, so that compose.yaml can run it as the host's user.
USER 1000
ENV HOME=/home/stoa USER=stoa STOA_HOST=0.0.0.0 STOA_HERMES_PYTHON=/usr/local/bin/python3
WORKDIR /home/stoa
EXPOSE 8787
HEALTHCHECK CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8787/health"]
# tini collects the agent's commands that outlive their parent.
ENTRYPOINT ["tini", "--", "stoa"]
