apiVersion: 1
providers:
  - {name: askmesh, type: file, options: {path: /etc/grafana/dashboards}}
