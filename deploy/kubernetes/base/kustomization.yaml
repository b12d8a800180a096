apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: askmesh
labels:
  - pairs: {app.kubernetes.io/name: askmesh}
    includeSelectors: true
resources:
  - namespace.yaml
  - volumes.yaml
  - deployments.yaml
  - services.yaml
  - scaling.yaml
  - network.yaml
  - publish.yaml
patches:
  - {path: every-deployment.yaml, target: {kind: Deployment}}
# Name the registry that you pushed to.
images:
  - {name: askmesh-gateway, newName: registry.example.org/askmesh-gateway, newTag: "1"}
  - {name: askmesh-linker, newName: registry.example.org/askmesh-linker, newTag: "1"}
  - {name: askmesh-ranker, newName: registry.example.org/askmesh-ranker, newTag: "1"}
  - {name: askmesh-web, newName: registry.example.org/askmesh-web, newTag: "1"}
  - {name: askmesh-toolkit, newName: registry.example.org/askmesh-toolkit, newTag: "1"}
