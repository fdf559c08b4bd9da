{{- if and (include "crisp.tlsSecret" .) (not .Values.tls.secretName) }}
{{- if .Values.crisp.caBundle }}
{{- fail "crisp.caBundle is not the CA of the certificate that tls.generate makes; unset one of them" }}
{{- end }}
{{- $data := (lookup "v1" "Secret" .Release.Namespace (include "crisp.tlsSecret" .)).data }}
{{- if not $data }}
  {{- $host := printf "%s.%s.svc" (include "crisp.fullname" .) .Release.Namespace }}
  {{- $ca := genCA "crisp chart CA" 3650 }}
  {{- $pair := genSignedCert "crisp" (list "127.0.0.1") (list $host (printf "%s.cluster.local" $host) "localhost") 3650 $ca }}
  {{- $data = dict "tls.crt" (b64enc $pair.Cert) "tls.key" (b64enc $pair.Key) "ca.crt" (b64enc $ca.Cert) }}
{{- end }}
apiVersion: v1
kind: Secret
{{ include "crisp.metadata" (list . "-tls" .Release.Namespace) }}
type: kubernetes.io/tls
data:
  {{- toYaml $data | nindent 2 }}
{{- end }}
