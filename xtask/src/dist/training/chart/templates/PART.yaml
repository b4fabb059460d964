{{- /* The objects of PART. There is a copy of this file for each part. */}}
{{- if and .Values.parts.PART.enabled (not .Values.global.paused) }}
{{- $context := dict "root" $ "part" "PART" }}
{{- $settings := include "common.settings" $context | fromYaml }}
{{- $name := printf "%s-PART" (include "common.fullname" .) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "common.metadata" $context | nindent 2 }}
spec:
  {{- if gt (int $settings.replicas) 0 }}
  replicas: {{ $settings.replicas }}
  {{- end }}
  selector:
    matchLabels: {part: PART}
  template:
    metadata:
      labels: {{- include "common.labels" $context | nindent 8 }}
      annotations:
        checksum/config: {{ $settings.config | toString | sha256sum }}
    spec:
      serviceAccountName: {{ $name }}
      {{- range $field := list "nodeSelector" "tolerations" "affinity" "securityContext" }}
      {{- if and (hasKey $settings $field) (not (empty (index $settings $field))) }}
      {{ $field }}: {{- include "common.render" (dict "value" (index $settings $field) "root" $) | nindent 8 }}
      {{- end }}
      {{- end }}
      containers:
        - name: main
          image: "{{ coalesce .Values.global.registry "example.com" }}/PART:{{ $settings.tag | default .Chart.AppVersion }}"
          args:
            - --name={{ template "common.fullname" . }}
            - --zones={{ $settings.zones | uniq | sortAlpha | join "," }}
            {{- if semverCompare ">=1.29-0" .Capabilities.KubeVersion.Version }}
            - --new-api
            {{- end }}
          env:
            {{- range $key, $value := $settings.env }}
            - name: {{ upper $key }}
              {{- if kindIs "map" $value }}
              {{- toYaml $value | nindent 14 }}
              {{- else }}
              value: {{ tpl (toString $value) $ | quote }}
              {{- end }}
            {{- end }}
          ports:
            - {name: http, containerPort: {{ .Values.parts.PART.port }}}
          resources: {{- toYaml $settings.resources | nindent 12 }}
          volumeMounts:
            - name: config
              mountPath: /etc/PART
      volumes:
        - name: config
          configMap:
            name: {{ $name }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "common.metadata" $context | nindent 2 }}
spec:
  type: {{ dig "service" "type" "ClusterIP" $settings }}
  selector: {part: PART}
  ports:
    - name: http
      port: {{ .Values.parts.PART.port }}
      targetPort: http
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "common.metadata" $context | nindent 2 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "common.metadata" $context | nindent 2 }}
data:
  login: {{ $name | b64enc }}
  config.yaml: |
{{ $settings.config | indent 4 }}
  settings.json: |-
    {{- toPrettyJson $settings | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "common.metadata" $context | nindent 2 }}
rules:
  - apiGroups: [""]
    resources:
      - configmaps
      - secrets
    verbs: ["get", "list", "watch"]
{{- if or (.Capabilities.APIVersions.Has "example.com/v1") (eq .Values.global.monitors "always") }}
---
apiVersion: example.com/v1
kind: Monitor
metadata:
  {{- include "common.metadata" $context | nindent 2 }}
spec:
  group1:
    field1: {{ splitList "-" $name | first | squote }}
{{- end }}
{{- end }}
