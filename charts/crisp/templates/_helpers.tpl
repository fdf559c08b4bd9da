{{- define "crisp.name" -}}
{{ .Values.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{/* Short enough that the Job's name, which becomes a label, fits in 63 characters. */}}
{{- define "crisp.fullname" -}}
{{- $name := include "crisp.name" . }}
{{- $joined := ternary .Release.Name (printf "%s-%s" .Release.Name $name) (contains $name .Release.Name) }}
{{- .Values.fullnameOverride | default $joined | trunc 52 | trimSuffix "-" }}
{{- end }}

{{- define "crisp.serviceAccountName" -}}
{{- if .Values.serviceAccount.create }}
{{- .Values.serviceAccount.name | default (include "crisp.fullname" .) }}
{{- else }}
{{- required "serviceAccount.create is false, so set serviceAccount.name to the account that should get the server's grants" .Values.serviceAccount.name }}
{{- end }}
{{- end }}

{{- define "crisp.image" -}}
{{- if .Values.image.digest }}
{{- printf "%s@%s" .Values.image.repository .Values.image.digest | quote }}
{{- else }}
{{- printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion | toString) | quote }}
{{- end }}
{{- end }}

{{/* A Deployment's selector cannot change. These keys are kube-crisp's, so that its release can be upgraded. */}}
{{- define "crisp.selectorLabels" -}}
app.kubernetes.io/name: {{ include "crisp.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "crisp.labels" -}}
{{ include "crisp.selectorLabels" . }}
app.kubernetes.io/component: "apiserver"
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes the root, a suffix for the name, a namespace or "", and optionally more labels. */}}
{{- define "crisp.metadata" -}}
{{- $root := index . 0 -}}
metadata:
  name: {{ printf "%s%s" (include "crisp.fullname" $root) (index . 1) | quote }}
  {{- with index . 2 }}
  namespace: {{ . | quote }}
  {{- end }}
  labels:
    {{- $own := include "crisp.labels" $root | fromYaml }}
    {{- merge $own (gt (len .) 3 | ternary (last .) dict) | toYaml | nindent 4 }}
{{- end }}

{{- define "crisp.subjects" -}}
subjects:
  - kind: ServiceAccount
    name: {{ include "crisp.serviceAccountName" . | quote }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}

{{/* A role and its binding to the server. Takes the root, a suffix, a namespace or "", and rules as YAML. */}}
{{- define "crisp.grant" -}}
{{- $root := index . 0 }}
{{- $kind := empty (index . 2) | ternary "ClusterRole" "Role" -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
{{ include "crisp.metadata" (initial .) }}
rules:
  {{- last . | trim | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
{{ include "crisp.metadata" (initial .) }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ printf "%s%s" (include "crisp.fullname" $root) (index . 1) | quote }}
{{ include "crisp.subjects" $root }}
{{- end }}

{{/* Comma-separated, and empty for every namespace. */}}
{{- define "crisp.dataSourceNamespaces" -}}
{{- $namespaces := .Values.crisp.dataSourceNamespaces | default (list .Release.Namespace) }}
{{- if not (has "*" $namespaces) }}{{ uniq $namespaces | join "," }}{{ end }}
{{- end }}

{{/* The Secret of the certificate that the replicas share, if they share one. */}}
{{- define "crisp.tlsSecret" -}}
{{- if .Values.tls.secretName }}
{{- .Values.tls.secretName }}
{{- else if or .Values.tls.generate (and .Values.crisp.projectionWebhook.enabled (not .Values.crisp.caBundle)) }}
{{- include "crisp.fullname" . }}-tls
{{- end }}
{{- end }}

{{/* The file of the CA that the API server should verify us with, if there is one. */}}
{{- define "crisp.caFile" -}}
{{- if .Values.crisp.caBundle -}}
/etc/crisp/config/ca.crt
{{- else if include "crisp.tlsSecret" . -}}
/etc/crisp/tls/ca.crt
{{- end }}
{{- end }}

{{/* What the server's pods and the hook's have in common. */}}
{{- define "crisp.podSettings" -}}
enableServiceLinks: false
automountServiceAccountToken: true
{{- with .Values.podSecurityContext }}
securityContext:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "priorityClassName" }}
{{- with get $.Values $key }}
{{ dict $key . | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{- define "crisp.containerSettings" -}}
image: {{ include "crisp.image" . }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- range $key := list "securityContext" "resources" }}
{{- with get $.Values $key }}
{{ dict $key . | toYaml }}
{{- end }}
{{- end }}
{{- end }}
