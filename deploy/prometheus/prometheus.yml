global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: vetline
    dns_sd_configs:  # finds every replica of a scaled service
      - names: [preprocess, precheck, analyze, recheck, decide, audit, replay, sink]
        type: A
        port: 8000
