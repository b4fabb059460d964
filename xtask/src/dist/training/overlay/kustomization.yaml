apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop
namePrefix: live-
resources:
  - ../base
labels:
  - pairs: {stage: live}
    includeSelectors: true
images:
  - name: example.com/part1
    newTag: "3.0"
configMapGenerator:
  - name: settings
    literals: [A=1, B=two]
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: platform-part0, namespace: default}
      spec:
        template:
          spec:
            containers:
              - name: main
                env: [{name: MODE, value: live}]
  - target: {kind: Service}
    patch: |
      - {op: add, path: /spec/sessionAffinity, value: ClientIP}
