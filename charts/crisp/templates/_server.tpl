{{/* The server's command line, as a YAML list. */}}
{{- define "crisp.args" -}}
{{- $crisp := .Values.crisp -}}
- serve
- --secure-port={{ int .Values.containerPort }}
- --cert-dir=/tmp/certs
- --v={{ int .Values.logLevel }}
- --watch-projections={{ $crisp.watchProjections }}
- --require-all-projections={{ $crisp.requireAllProjections }}
- --datasource-namespaces={{ include "crisp.dataSourceNamespaces" . }}
- --require-datasource-optin={{ $crisp.requireDataSourceOptIn }}
- --max-open-conns-per-datasource={{ int $crisp.maxOpenConnsPerDataSource }}
- --manage-apiservices={{ $crisp.manageAPIServices }}
- --apiservice-service-name={{ include "crisp.fullname" . }}
- --apiservice-service-namespace={{ .Release.Namespace }}
- --apiservice-service-port={{ int .Values.service.port }}
- --enable-leader-election={{ $crisp.leaderElection }}
- --enable-admission={{ $crisp.admission }}
- --enable-priority-and-fairness={{ $crisp.priorityAndFairness }}
- --profiling={{ $crisp.profiling }}
- --shutdown-delay-duration={{ $crisp.shutdownDelayDuration }}
{{- if include "crisp.tlsSecret" . }}
- --tls-cert-file=/etc/crisp/tls/tls.crt
- --tls-private-key-file=/etc/crisp/tls/tls.key
{{- end }}
{{- with include "crisp.caFile" . }}
- --apiservice-ca-bundle-file={{ . }}
{{- end }}
{{- if $crisp.projectionWebhook.enabled }}
- --enable-projection-webhook=true
- --projection-webhook-ca-bundle-file={{ include "crisp.caFile" . }}
- --projection-webhook-allow-anonymous={{ $crisp.projectionWebhook.allowAnonymous }}
{{- end }}
{{- if $crisp.audit.enabled }}
- --audit-policy-file=/etc/crisp/config/audit-policy.yaml
{{- with $crisp.audit.logPath }}
- {{ printf "--audit-log-path=%s" . | quote }}
{{- end }}
{{- range $key, $value := $crisp.audit.extraFlags }}
{{- $text := kindIs "string" $value | ternary $value (toJson $value) }}
- {{ kindIs "map" $crisp.audit.extraFlags | ternary (printf "--%v=%s" $key $text) $text | quote }}
{{- end }}
{{- end }}
{{- if $crisp.tracing.enabled }}
- --tracing-config-file=/etc/crisp/config/tracing.yaml
{{- end }}
{{- with $crisp.extraArgs }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{/* The files in /etc/crisp/config, as a YAML map. Empty if there are none. */}}
{{- define "crisp.config" -}}
{{- $crisp := .Values.crisp }}
{{- $files := dict }}
{{- with $crisp.caBundle }}
  {{- $pem := contains "-----BEGIN" . | ternary . (nospace . | b64dec) }}
  {{- if not (contains "-----BEGIN CERTIFICATE-----" $pem) }}
    {{- fail "crisp.caBundle holds no certificate; give it PEM, or base64 of PEM" }}
  {{- end }}
  {{- $_ := set $files "ca.crt" $pem }}
{{- end }}
{{- if $crisp.audit.enabled }}
  {{- $policy := $crisp.audit.policy | default (dict "rules" (list (dict "level" "Metadata"))) }}
  {{- if kindIs "map" $policy }}
    {{- $policy = merge (deepCopy $policy) (dict "apiVersion" "audit.k8s.io/v1" "kind" "Policy") | toYaml }}
  {{- end }}
  {{- $_ := set $files "audit-policy.yaml" $policy }}
{{- end }}
{{- if $crisp.tracing.enabled }}
  {{- $tracing := dict "apiVersion" "apiserver.config.k8s.io/v1beta1" "kind" "TracingConfiguration" }}
  {{- $_ := set $tracing "endpoint" (required "crisp.tracing.enabled needs crisp.tracing.endpoint, the collector's host:port" $crisp.tracing.endpoint) }}
  {{- $_ := set $tracing "samplingRatePerMillion" (int $crisp.tracing.samplingRatePerMillion) }}
  {{- $_ := set $files "tracing.yaml" (toYaml $tracing) }}
{{- end }}
{{- with $files }}{{ toYaml . }}{{ end }}
{{- end }}
