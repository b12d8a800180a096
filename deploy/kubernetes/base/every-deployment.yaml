apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  # Cluster DNS keeps an answer for up to 30 s, and an old pod must not go before the new one can be found.
  minReadySeconds: 35
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    spec:
      automountServiceAccountToken: false
      # Or the service named askmesh would set ASKMESH_PORT to "tcp://...".
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        # The data is private to the user of the publish job, so any image runs as that one.
        runAsUser: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app.kubernetes.io/name: askmesh}}
          matchLabelKeys: [app.kubernetes.io/component]
      containers:
        - name: askmesh
          env:
            # No pod starts until this secret exists.
            - {name: ASKMESH_TOKEN, valueFrom: {secretKeyRef: {name: askmesh, key: token}}}
            - {name: ASKMESH_DRAIN_SECONDS, value: "5"}
            # The default counts the machine's cores, not the pod's.
            - {name: ASKMESH_THREADS, value: "4"}
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 2, failureThreshold: 60}
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 5, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 2, timeoutSeconds: 5}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: data, readOnly: true}}
        - {name: tmp, emptyDir: {}}
