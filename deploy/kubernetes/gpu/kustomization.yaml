# The same, with each ranker on a GPU. The cluster needs NVIDIA's device plugin.
# An update starts each new ranker before it stops an old one, so it waits for a spare GPU.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base]
images:
  - {name: askmesh-ranker-cuda, newName: registry.example.org/askmesh-ranker-cuda, newTag: "1"}
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: ranker, namespace: askmesh}
      spec:
        template:
          spec:
            tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
            containers:
              - name: askmesh
                image: askmesh-ranker-cuda
                resources: {requests: {memory: 4Gi}, limits: {memory: 8Gi, nvidia.com/gpu: 1}}
