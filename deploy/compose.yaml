# From the repository's root, with ASKMESH_TOKEN set: docker compose -f deploy/compose.yaml up
name: askmesh

x-build: &build
  context: ..
  dockerfile: deploy/Dockerfile
  args: [BASE, TORCH_INDEX]

x-environment: &environment
  ASKMESH_TOKEN: ${ASKMESH_TOKEN:?set it to a secret, such as the output of `openssl rand -hex 32`}

x-confined: &confined
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]

x-service: &service
  <<: *confined
  # The data and the feedback are private to the user who wrote them, so any image runs as that one.
  user: &owner "10001:10001"
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  volumes: [data:/data:ro]
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - import os, urllib.request as web; web.urlopen(f"http://127.0.0.1:{os.environ['ASKMESH_HTTP_PORT']}/readyz")
    interval: 10s
    timeout: 10s
    start_period: 5m

services:
  gateway:
    <<: *service
    image: askmesh-gateway
    build: {<<: *build, target: gateway}
    # These and Grafana's are the only published ports, and each asks for the token.
    ports: ["127.0.0.1:7700:7700", "127.0.0.1:7800:7800"]
    volumes: [data:/data:ro, feedback:/feedback]
    environment:
      <<: *environment
      ASKMESH_HTTP_PORT: 7800
      ASKMESH_REVIEW_FILE: /feedback/review.sqlite
      ASKMESH_LINKER: dns:///linker:7701
      ASKMESH_RANKER: dns:///ranker:7702
      ASKMESH_WEB: dns:///web:7703

  linker:
    <<: *service
    image: askmesh-linker
    build: {<<: *build, target: linker}
    environment: {<<: *environment, ASKMESH_HTTP_PORT: 7801}

  ranker: &ranker
    <<: *service
    image: askmesh-ranker
    build: {<<: *build, target: ranker}
    environment: {<<: *environment, ASKMESH_HTTP_PORT: 7802}

  # It joins the CPU ranker under the same name. Add `--scale ranker=0` to use it alone.
  ranker-cuda:
    <<: *ranker
    profiles: [gpu]
    image: askmesh-ranker-cuda
    build: {<<: *build, target: ranker-cuda}
    networks:
      default: {aliases: [ranker]}
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  web:
    <<: *service
    image: askmesh-web
    build: {<<: *build, target: web}
    environment:
      <<: *environment
      ASKMESH_HTTP_PORT: 7803
      # Passed on where they are set.
      ASKMESH_SEARXNG_URL:
      ASKMESH_BRAVE_KEY:
      ASKMESH_MEDIAWIKI_URL:
      ASKMESH_OPENSEARCH_URL:
      ASKMESH_SEARCH_CONTACT:

  # Only for `docker compose run toolkit COMMAND`; the one container that may change the data.
  toolkit:
    <<: *confined
    profiles: [toolkit]
    user: *owner
    image: askmesh-toolkit
    build: {<<: *build, target: toolkit}
    volumes: [data:/data, feedback:/feedback]
    environment: {<<: *environment, ASKMESH_REVIEW_FILE: /feedback/review.sqlite}

  # It has no login, so its port is not published. Look at it through Grafana.
  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    volumes: [./prometheus:/etc/prometheus:ro, metrics:/prometheus]
    secrets: [token]

  grafana:
    <<: *confined
    profiles: [dashboard]
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${ASKMESH_TOKEN}
      # By default it reports its use, and fetches news, plug-ins and pictures.
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/askmesh.json:ro

secrets:
  token: {environment: ASKMESH_TOKEN}

volumes:
  data:
  feedback:
  metrics:
