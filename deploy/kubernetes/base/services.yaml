# For client apps.
apiVersion: v1
kind: Service
metadata: {name: askmesh}
spec:
  selector: {app.kubernetes.io/component: gateway}
  ports: [{name: grpc, port: 7700}, {name: http, port: 7800}]
---
# The rest are headless, so that the gateway and Prometheus see every replica. One virtual address would
# send all the calls of a gRPC connection to one pod.
apiVersion: v1
kind: Service
metadata: {name: gateway}
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: gateway}
  ports: [{name: grpc, port: 7700}, {name: http, port: 7800}]
---
apiVersion: v1
kind: Service
metadata: {name: linker}
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: linker}
  ports: [{name: grpc, port: 7701}, {name: http, port: 7801}]
---
apiVersion: v1
kind: Service
metadata: {name: ranker}
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: ranker}
  ports: [{name: grpc, port: 7702}, {name: http, port: 7802}]
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: web}
  ports: [{name: grpc, port: 7703}, {name: http, port: 7803}]
