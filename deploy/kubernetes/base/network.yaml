# Beside the token: only the gateway may call the inner services, though anyone may scrape them.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: inner-services}
spec:
  podSelector:
    matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [linker, ranker, web]}]
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {matchLabels: {app.kubernetes.io/component: gateway}}}]
      ports: [{port: grpc}]
    - ports: [{port: http}]
