# Secrets are not kept here. Make them first:
#   kubectl create secret generic vetline --from-env-file=secrets.env
# with VETLINE_DATABASE, VETLINE_REDIS, VETLINE_AUDIT_KEY and, if used, VETLINE_KAFKA_SECURITY_PASSWORD and VETLINE_MODEL_KEY.
apiVersion: v1
kind: ConfigMap
metadata: {name: vetline}
data:
  vetline.toml: |
    kafka = "kafka:9092"
    topic_partitions = 6
