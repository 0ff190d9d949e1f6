apiVersion: 1
providers:
  - {name: vetline, type: file, options: {path: /etc/grafana/vetline}}
