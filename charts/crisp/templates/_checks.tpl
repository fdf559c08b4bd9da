{{/* Values that are each valid, and cannot work together. A check prints nothing, or fails. */}}

{{- define "crisp.checkShutdownDelay" -}}
{{- $delay := toString .Values.crisp.shutdownDelayDuration }}
{{- $units := dict "ns" 1e-9 "us" 1e-6 "ms" 1e-3 "s" 1 "m" 60 "h" 3600 }}
{{- $seconds := 0.0 }}
{{- range regexFindAll "[0-9.]+[a-z]+" $delay -1 }}
  {{- $seconds = addf $seconds (mulf (regexFind "[0-9.]+" .) (get $units (regexFind "[a-z]+" .))) }}
{{- end }}
{{- $grace := int .Values.terminationGracePeriodSeconds }}
{{- if and (gt $seconds 0.0) (ge $seconds (float64 $grace)) }}
  {{- fail (printf "crisp.shutdownDelayDuration (%s) must be shorter than terminationGracePeriodSeconds (%d), or pods are killed with requests in progress" $delay $grace) }}
{{- end }}
{{- end }}

{{- define "crisp.checkAuditLog" -}}
{{- $audit := .Values.crisp.audit }}
{{- $path := $audit.logPath | default "-" }}
{{- if and $audit.enabled (ne $path "-") (.Values.securityContext | default dict).readOnlyRootFilesystem }}
  {{- $isWritable := false }}
  {{- range concat (list (dict "mountPath" "/tmp") (dict "mountPath" "/dev")) (.Values.extraVolumeMounts | default list) }}
    {{- $mount := printf "%s/" (clean .mountPath) }}
    {{- if and (not .readOnly) (hasPrefix $mount (printf "%s/" (clean (printf "/%s" $path)))) }}
      {{- $isWritable = true }}
    {{- end }}
  {{- end }}
  {{- if not $isWritable }}
    {{- fail (printf "crisp.audit.logPath (%s) is on the read-only root; mount a writable volume there with extraVolumes and extraVolumeMounts, or use - for standard output" $path) }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "crisp.checkDisruptionBudget" -}}
{{- $given := toString .Values.podDisruptionBudget.minAvailable }}
{{- $replicas := int .Values.replicaCount }}
{{- $needed := int $given }}
{{- if hasSuffix "%" $given }}
  {{- /* Kubernetes rounds up. */}}
  {{- $needed = div (add (mul (trimSuffix "%" $given | atoi) $replicas) 99) 100 }}
{{- end }}
{{- if ge $needed $replicas }}
  {{- fail (printf "podDisruptionBudget.minAvailable (%s) lets none of the %d replicas go, which blocks every drain; lower it, or raise replicaCount" $given $replicas) }}
{{- end }}
{{- end }}
