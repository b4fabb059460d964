{{- if .Values.global.certificate }}
{{- $authority := genCA "platform" 365 }}
{{- $certificate := genSignedCert "platform" nil (list "platform.svc") 365 $authority }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "common.fullname" . }}
data:
  tls.crt: {{ $certificate.Cert | b64enc }}
  password: {{ randAlphaNum 24 | b64enc }}
{{- end }}
