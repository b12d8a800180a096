# Builds a snapshot from the sources volume. The replicas switch to it by themselves.
#   kubectl -n askmesh create job --from=cronjob/publish publish-1
# To publish every night, set suspend to false.
apiVersion: batch/v1
kind: CronJob
metadata: {name: publish}
spec:
  suspend: true
  schedule: "0 3 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # A broken file would fail again, and the snapshot before it stays in use.
      backoffLimit: 0
      ttlSecondsAfterFinished: 604800
      template:
        metadata: {labels: {app.kubernetes.io/component: publish}}
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            fsGroup: 10001
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: askmesh
              image: askmesh-toolkit
              command:
                - sh
                - -ec
                - |
                  if [ ! -d /sources/graph ] && [ ! -d /sources/documents ]; then
                    echo "Nothing to publish. Put a folder named graph or documents on the sources volume." >&2
                    exit 1
                  fi
                  if [ -d /sources/graph ]; then askmesh import /sources/graph; fi
                  if [ -d /sources/documents ]; then askmesh index /sources/documents; fi
              resources: {requests: {cpu: "2", memory: 4Gi}, limits: {memory: 16Gi}}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: sources, mountPath: /sources, readOnly: true}
                - {name: data, mountPath: /data}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - {name: sources, persistentVolumeClaim: {claimName: sources, readOnly: true}}
            - {name: data, persistentVolumeClaim: {claimName: data}}
            - {name: tmp, emptyDir: {}}
