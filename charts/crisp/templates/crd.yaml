{{- /* A template, since Helm never upgrades what is in crds/. Deleting it would delete every projection. */}}
{{- if .Values.crd.install }}
{{ .Files.Get "files/crd.yaml" | replace "\nmetadata:\n" "\nmetadata:\n  annotations:\n    helm.sh/resource-policy: keep\n" }}
{{- end }}
