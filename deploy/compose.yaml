# It runs as you, with your folders at their own paths, so files keep their owner and settings keep their meaning.
# docs/deployment.md says how to start it.
name: stoa

x-own-folder: &own-folder
  type: bind
  # Docker would make a missing one as root.
  bind: { create_host_path: false }

services:
  stoa:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args: [HERMES_TAG]
    user: "${STOA_USER:?set it to the output of id -u, a colon, and that of id -g}"
    ports: ["127.0.0.1:8787:8787"]
    environment:
      HERMES_HOME: ${HOME}/.hermes
      STOA_DATA_DIR: ${HOME}/.local/share/stoa
      HOME: ${HOME}/workspace
      STOA_PASSWORD:
      STOA_TOKEN:
      STOA_ALLOWED_HOSTS:
      STOA_TRUSTED_PROXIES:
    volumes:
      - { <<: *own-folder, source: "${HOME}/.hermes", target: "${HOME}/.hermes" }
      - { <<: *own-folder, source: "${HOME}/.local/share/stoa", target: "${HOME}/.local/share/stoa" }
      - { <<: *own-folder, source: "${HOME}/workspace", target: "${HOME}/workspace" }
    stop_grace_period: 40s
    restart: unless-stopped
