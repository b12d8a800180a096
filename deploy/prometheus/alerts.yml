groups:
  - name: askmesh
    rules:
      # A replica that has gone leaves DNS, and with it the targets, so `up == 0` would not notice.
      - alert: AskmeshServiceDown
        expr: >
          label_replace(absent(askmesh_ready{component="gateway"} == 1), "component", "gateway", "", "")
          or label_replace(absent(askmesh_ready{component="linker"} == 1), "component", "linker", "", "")
          or label_replace(absent(askmesh_ready{component="ranker"} == 1), "component", "ranker", "", "")
          or label_replace(absent(askmesh_ready{component="web"} == 1), "component", "web", "", "")
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No {{ $labels.component }} is ready. Read its log, and check the token that Prometheus sends."

      - alert: AskmeshErrors
        expr: >
          sum by (component) (rate(grpc_server_handled_total{job="askmesh", grpc_code=~"INTERNAL|UNKNOWN|DATA_LOSS|DEADLINE_EXCEEDED"}[5m]))
          / sum by (component) (rate(grpc_server_handled_total{job="askmesh"}[5m])) > 0.02
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls to the {{ $labels.component }} fail or time out. Read its log."

      - alert: AskmeshOverloaded
        expr: >
          sum by (component) (rate(grpc_server_handled_total{job="askmesh", grpc_code="RESOURCE_EXHAUSTED"}[5m]))
          / sum by (component) (rate(grpc_server_handled_total{job="askmesh"}[5m])) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.component }} turns away {{ $value | humanizePercentage }} of calls. Add replicas."

      - alert: AskmeshSlow
        expr: >
          histogram_quantile(0.95, sum by (le) (rate(grpc_server_handling_seconds_bucket{job="askmesh", grpc_method="Ask"}[5m]))) > 2.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One question in twenty takes over 2.5 s. The dashboard shows the stage."

      - alert: AskmeshPartialReplies
        expr: >
          sum by (source) (rate(askmesh_unreachable_total[5m]))
          / on () group_left sum(rate(askmesh_routes_total[5m])) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of replies are made without {{ $labels.source }}. A reply's `unreachable` says why."

      # A counter's first value is no increase, hence the second line.
      - alert: AskmeshLoadFailed
        expr: >
          increase(askmesh_loads_total{outcome="failed"}[15m]) > 0
          or (askmesh_loads_total{outcome="failed"} > 0 unless askmesh_loads_total{outcome="failed"} offset 15m)
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.component }} at {{ $labels.instance }} could not load new data, and serves the old. Read its log."

      - alert: AskmeshReplicasDisagree
        expr: count by (component) (count by (component, snapshot) (askmesh_data_info)) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Replicas of the {{ $labels.component }} serve different data. Check their volume."

      - alert: AskmeshGpuMemoryLow
        expr: askmesh_gpu_memory_bytes{kind="reserved"} / ignoring (kind) askmesh_gpu_memory_bytes{kind="total"} > 0.9
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The ranker at {{ $labels.instance }} holds {{ $value | humanizePercentage }} of its GPU's memory."

      - alert: AskmeshGpuFallback
        expr: |
          rate(askmesh_gpu_batches_total{device="cpu"}[5m])
          > ignoring (device) rate(askmesh_gpu_batches_total{device="gpu"}[5m])
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "At {{ $labels.instance }}, {{ $labels.model }} mostly runs on the CPU. Look for gpu fallback in the log."
