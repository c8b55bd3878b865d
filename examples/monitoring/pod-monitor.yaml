# For the Prometheus Operator. It scrapes each replica of the bridge, and wakes no function.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: switchyard-bridge
  namespace: switchyard-system
spec:
  selector:
    matchLabels:
      app.kubernetes.io/part-of: switchyard
      app.kubernetes.io/name: bridge
  podMetricsEndpoints:
    - port: http
