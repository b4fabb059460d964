{{/* The name of a release's objects, within the length that a label allows. */}}
{{- define "common.fullname" -}}
{{- $name := default .Chart.Name .Values.nameOverride -}}
{{- if contains $name .Release.Name -}}
{{- .Release.Name | trunc 63 | trimSuffix "-" -}}
{{- else -}}
{{- printf "%s-%s" .Release.Name $name | trunc 63 | trimSuffix "-" -}}
{{- end -}}
{{- end -}}

{{/* Runs a value as a template, if it looks like one. */}}
{{- define "common.render" -}}
{{- $text := typeIs "string" .value | ternary .value (.value | toYaml) -}}
{{- if contains "{{" (toJson .value) }}{{ tpl $text .root }}{{ else }}{{ $text }}{{ end -}}
{{- end -}}

{{/* Merges several maps, of which the first wins. */}}
{{- define "common.merge" -}}
{{- $merged := dict -}}
{{- range .values -}}
{{- $merged = include "common.render" (dict "value" . "root" $.root) | fromYaml | merge $merged -}}
{{- end -}}
{{ $merged | toYaml }}
{{- end -}}

{{- define "common.labels" -}}
{{- $own := dict "app.kubernetes.io/name" .root.Chart.Name "app.kubernetes.io/instance" .root.Release.Name -}}
{{- $_ := set $own "helm.sh/chart" (printf "%s-%s" .root.Chart.Name .root.Chart.Version | replace "+" "_") -}}
{{- $_ := set $own "app.kubernetes.io/version" (regexReplaceAll "[^a-zA-Z0-9.-]" .root.Chart.AppVersion "-") -}}
{{- include "common.merge" (dict "values" (list (dict "part" .part) .root.Values.global.labels $own) "root" .root) -}}
{{- end -}}

{{- define "common.metadata" -}}
name: {{ include "common.fullname" .root }}-{{ .part | lower }}
namespace: {{ .root.Release.Namespace | quote }}
labels: {{- include "common.labels" . | nindent 2 }}
{{- with .root.Values.global.annotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end -}}

{{/* A part's values over the defaults of all parts. */}}
{{- define "common.settings" -}}
{{- $own := required "the part has no values" (get .root.Values.parts .part) -}}
{{- mergeOverwrite (deepCopy .root.Values.defaults) (omit $own "enabled") | toYaml -}}
{{- end -}}
