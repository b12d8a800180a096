global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: askmesh
    authorization:
      credentials_file: /run/secrets/token
    # Each name gives every replica's address, in Compose and in the Kubernetes namespace alike.
    dns_sd_configs:
      - {names: [gateway], type: A, port: 7800}
      - {names: [linker], type: A, port: 7801}
      - {names: [ranker], type: A, port: 7802}
      - {names: [web], type: A, port: 7803}
    # The alerts and the dashboard need this label: gateway, linker, ranker or web.
    relabel_configs:
      - {source_labels: [__meta_dns_name], regex: "([^.]+).*", target_label: component}
