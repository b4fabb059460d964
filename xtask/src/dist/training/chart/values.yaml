# -- Replaces the chart's name in the names of objects
nameOverride: ""

global:
  ## The registry of every image. If it is empty, each image comes from its usual place.
  registry: ""
  paused: false
  certificate: false
  monitors: always
  labels:
    team: "{{ .Release.Namespace }}"
  annotations:
    example.com/owner: platform

# -- What each part has, unless its own values say otherwise
defaults:
  replicas: 2
  tag: ""
  zones: [b, a, c, a]
  env:
    log_level: info
    release: "{{ .Release.Name }}"
    pod:
      valueFrom:
        fieldRef: {fieldPath: metadata.name}
  nodeSelector:
    kubernetes.io/os: linux
  tolerations:
    - key: dedicated
      operator: Exists
  affinity: {}
  securityContext:
    runAsNonRoot: true
    fsGroup: 65532
  resources:
    requests: {cpu: 10m, memory: 64Mi}
    limits:
      memory: 256Mi
  config: |
    listen: ":8080"
    timeout: 30s
    routes:
      - path: /
        target: upstream

parts:
