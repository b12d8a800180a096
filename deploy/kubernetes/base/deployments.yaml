# What differs between the services; every-deployment.yaml has the rest, and scaling.yaml the replicas.
apiVersion: apps/v1
kind: Deployment
metadata: {name: gateway}
spec:
  selector: {matchLabels: {app.kubernetes.io/component: gateway}}
  template:
    metadata: {labels: {app.kubernetes.io/component: gateway}}
    spec:
      containers:
        - name: askmesh
          image: askmesh-gateway
          ports: [{name: grpc, containerPort: 7700}, {name: http, containerPort: 7800}]
          resources: {requests: {cpu: 250m, memory: 128Mi}, limits: {memory: 512Mi}}
          env:
            - {name: ASKMESH_LINKER, value: "dns:///linker:7701"}
            - {name: ASKMESH_RANKER, value: "dns:///ranker:7702"}
            - {name: ASKMESH_WEB, value: "dns:///web:7703"}
            - {name: ASKMESH_REVIEW_FILE, value: /feedback/review.sqlite}
          volumeMounts:
            - {name: feedback, mountPath: /feedback}
      volumes:
        - {name: feedback, persistentVolumeClaim: {claimName: feedback}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: linker}
spec:
  selector: {matchLabels: {app.kubernetes.io/component: linker}}
  template:
    metadata: {labels: {app.kubernetes.io/component: linker}}
    spec:
      containers:
        - name: askmesh
          image: askmesh-linker
          ports: [{name: grpc, containerPort: 7701}, {name: http, containerPort: 7801}]
          resources: {requests: {cpu: 500m, memory: 512Mi}, limits: {memory: 2Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: ranker}
spec:
  selector: {matchLabels: {app.kubernetes.io/component: ranker}}
  template:
    metadata: {labels: {app.kubernetes.io/component: ranker}}
    spec:
      containers:
        - name: askmesh
          image: askmesh-ranker
          ports: [{name: grpc, containerPort: 7702}, {name: http, containerPort: 7802}]
          resources: {requests: {cpu: "1", memory: 512Mi}, limits: {memory: 4Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app.kubernetes.io/component: web}}
  template:
    metadata: {labels: {app.kubernetes.io/component: web}}
    spec:
      containers:
        - name: askmesh
          image: askmesh-web
          ports: [{name: grpc, containerPort: 7703}, {name: http, containerPort: 7803}]
          resources: {requests: {cpu: "2", memory: 1Gi}, limits: {memory: 2Gi}}
          # The settings of search services, such as ASKMESH_BRAVE_KEY.
          envFrom:
            - secretRef: {name: search, optional: true}
