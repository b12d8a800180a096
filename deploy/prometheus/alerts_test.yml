# promtool test rules deploy/prometheus/alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a service is down when its last ready replica has gone, and not before
    interval: 1m
    input_series:
      - {series: 'askmesh_ready{component="gateway"}', values: 1x20}
      - {series: 'askmesh_ready{component="linker"}', values: 1x5 0 1x14}
      - {series: 'askmesh_ready{component="ranker", instance="a"}', values: 1x2 stale}
      - {series: 'askmesh_ready{component="ranker", instance="b"}', values: 1x10 stale}
      - {series: 'askmesh_ready{component="web"}', values: 1x10 0x10}
    alert_rule_test:
      - {alertname: AskmeshServiceDown, eval_time: 6m}
      - {alertname: AskmeshServiceDown, eval_time: 12m}
      - alertname: AskmeshServiceDown
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: critical, component: ranker}
            exp_annotations:
              summary: No ranker is ready. Read its log, and check the token that Prometheus sends.
          - exp_labels: {severity: critical, component: web}
            exp_annotations:
              summary: No web is ready. Read its log, and check the token that Prometheus sends.

  - name: failures and overload are told apart, and callers' mistakes are neither
    interval: 1m
    input_series:
      - {series: 'grpc_server_handled_total{job="askmesh", component="ranker", grpc_code="OK"}', values: 0+90x20}
      - {series: 'grpc_server_handled_total{job="askmesh", component="ranker", grpc_code="INTERNAL"}', values: 0+10x20}
      - {series: 'grpc_server_handled_total{job="askmesh", component="web", grpc_code="OK"}', values: 0+75x20}
      - {series: 'grpc_server_handled_total{job="askmesh", component="web", grpc_code="RESOURCE_EXHAUSTED"}', values: 0+25x20}
      - {series: 'grpc_server_handled_total{job="askmesh", component="gateway", grpc_code="INVALID_ARGUMENT"}', values: 0+50x20}
      - {series: 'grpc_server_handled_total{job="another", grpc_code="INTERNAL"}', values: 0+50x20}
    alert_rule_test:
      - {alertname: AskmeshErrors, eval_time: 3m}
      - alertname: AskmeshErrors
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, component: ranker}
            exp_annotations: {summary: 10% of calls to the ranker fail or time out. Read its log.}
      - alertname: AskmeshOverloaded
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, component: web}
            exp_annotations: {summary: The web turns away 25% of calls. Add replicas.}

  - name: questions are slow once a tenth of them take seconds
    interval: 1m
    input_series:
      - {series: 'grpc_server_handling_seconds_bucket{job="askmesh", grpc_method="Ask", le="2.5"}', values: 0+99x20 2070+90x20}
      - {series: 'grpc_server_handling_seconds_bucket{job="askmesh", grpc_method="Ask", le="5"}', values: 0+100x41}
      - {series: 'grpc_server_handling_seconds_bucket{job="askmesh", grpc_method="Ask", le="+Inf"}', values: 0+100x41}
    alert_rule_test:
      - {alertname: AskmeshSlow, eval_time: 20m}
      - alertname: AskmeshSlow
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: One question in twenty takes over 2.5 s. The dashboard shows the stage.}

  - name: the source that many replies lack is named
    interval: 1m
    input_series:
      - {series: 'askmesh_routes_total{route="graph"}', values: 0+60x20}
      - {series: 'askmesh_routes_total{route="both"}', values: 0+40x20}
      - {series: 'askmesh_unreachable_total{source="brave"}', values: 0+20x20}
      - {series: 'askmesh_unreachable_total{source="ranker"}', values: 0+1x20}
    alert_rule_test:
      - alertname: AskmeshPartialReplies
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, source: brave}
            exp_annotations:
              summary: 20% of replies are made without brave. A reply's `unreachable` says why.

  - name: the first failed load alerts, and so does a later one
    interval: 1m
    input_series:
      - {series: 'askmesh_loads_total{component="ranker", instance="a", outcome="ok"}', values: 1+1x60}
      - {series: 'askmesh_loads_total{component="ranker", instance="a", outcome="failed"}', values: _x5 1x30 2x20}
    alert_rule_test:
      - {alertname: AskmeshLoadFailed, eval_time: 4m}
      - {alertname: AskmeshLoadFailed, eval_time: 30m}
      - alertname: AskmeshLoadFailed
        eval_time: 6m
        exp_alerts: &failed
          - exp_labels: {severity: warning, component: ranker, instance: a, outcome: failed}
            exp_annotations:
              summary: The ranker at a could not load new data, and serves the old. Read its log.
      - {alertname: AskmeshLoadFailed, eval_time: 40m, exp_alerts: *failed}

  - name: replicas must agree with each other, though not with another service
    interval: 1m
    input_series:
      - {series: 'askmesh_data_info{component="ranker", instance="a", snapshot="new"}', values: 1x20}
      - {series: 'askmesh_data_info{component="ranker", instance="b", snapshot="old"}', values: 1x20}
      - {series: 'askmesh_data_info{component="web", instance="c", snapshot="older"}', values: 1x20}
      - {series: 'askmesh_data_info{component="web", instance="d", snapshot="older"}', values: 1x20}
    alert_rule_test:
      - {alertname: AskmeshReplicasDisagree, eval_time: 5m}
      - alertname: AskmeshReplicasDisagree
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, component: ranker}
            exp_annotations: {summary: Replicas of the ranker serve different data. Check their volume.}

  - name: a GPU that is nearly full alerts
    interval: 1m
    input_series:
      - {series: 'askmesh_gpu_memory_bytes{instance="a", kind="reserved"}', values: 95x20}
      - {series: 'askmesh_gpu_memory_bytes{instance="a", kind="total"}', values: 100x20}
      - {series: 'askmesh_gpu_memory_bytes{instance="b", kind="reserved"}', values: 50x20}
      - {series: 'askmesh_gpu_memory_bytes{instance="b", kind="total"}', values: 100x20}
    alert_rule_test:
      - alertname: AskmeshGpuMemoryLow
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: The ranker at a holds 95% of its GPU's memory.}

  - name: a lasting fall back to the CPU alerts, and a brief one does not
    interval: 1m
    input_series:
      - {series: 'askmesh_gpu_batches_total{instance="a", model="encoder", device="gpu"}', values: 50x20}
      - {series: 'askmesh_gpu_batches_total{instance="a", model="encoder", device="cpu"}', values: 0+9x20}
      - {series: 'askmesh_gpu_batches_total{instance="b", model="encoder", device="gpu"}', values: 50x20}
      - {series: 'askmesh_gpu_batches_total{instance="b", model="encoder", device="cpu"}', values: 0x11 9x8}
    alert_rule_test:
      - alertname: AskmeshGpuFallback
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, model: encoder}
            exp_annotations: {summary: "At a, encoder mostly runs on the CPU. Look for gpu fallback in the log."}
