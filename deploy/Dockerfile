# From the project's root: docker build -f deploy/Dockerfile -t stoa .

# A tag of Hermes' own image. This is the newest version that Stoa is tested with.
ARG HERMES_TAG=v0.22.2

FROM rust:1.95-bookworm AS build
RUN apt-get update && apt-get install --yes --no-install-recommends tini
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM nousresearch/hermes-agent:${HERMES_TAG}
RUN useradd --uid 1000 --create-home stoa && chmod 1777 /home/stoa
# The `tini` of Hermes' image is a script that starts s6, which wants root and would run Hermes' own services.
COPY --from=build /usr/bin/tini-static /usr/local/bin/tini-static
COPY --from=build /source/target/release/stoa /usr/local/bin/stoa
# Any user id works, so that compose.yaml can run it as the host's user.
USER 1000
# Hermes' image keeps its home in /opt/data, and lets the agent write only there.
ENV HOME=/home/stoa USER=stoa HERMES_HOME=/home/stoa/.hermes HERMES_WRITE_SAFE_ROOT=""
# Named, so that a Hermes which the host has installed in the mounted home is never tried.
ENV STOA_HOST=0.0.0.0 STOA_HERMES_PYTHON=/opt/hermes/.venv/bin/python
# /opt/hermes is read-only, so Python needs another place for its bytecode.
ENV PYTHONPYCACHEPREFIX=/var/tmp/pycache
# A worker gets only listed variables. The first two lead Hermes to the tools in its image.
ENV STOA_WORKER_ENV=HERMES_RUNTIME_DIR,PLAYWRIGHT_BROWSERS_PATH,PYTHONPYCACHEPREFIX
WORKDIR /home/stoa
EXPOSE 8787
HEALTHCHECK CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8787/health"]
# tini collects the agent's commands that outlive their parent.
ENTRYPOINT ["tini-static", "--", "stoa"]
