{{/* What the server may do, by feature. */}}

{{- define "crisp.rules.server" }}
- apiGroups: [crisp.kubecrisp.io]
  resources: [customresourceprojections]
  verbs: [get, list, watch]
- apiGroups: [crisp.kubecrisp.io]
  resources: [customresourceprojections/status]
  verbs: [get, update, patch]
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
{{- if .Values.crisp.manageAPIServices }}
- apiGroups: [apiregistration.k8s.io]
  resources: [apiservices]
  verbs: [get, list, watch, create, update, patch, delete]
{{- end }}
{{- with .Values.rbac.extraRules }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{- define "crisp.rules.secrets" }}
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, list, watch]
{{- end }}

{{- define "crisp.rules.leaderElection" }}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, create, update]
{{- end }}

{{- define "crisp.rules.admission" }}
- apiGroups: [admissionregistration.k8s.io]
  resources:
    - mutatingwebhookconfigurations
    - validatingwebhookconfigurations
    - mutatingadmissionpolicies
    - mutatingadmissionpolicybindings
    - validatingadmissionpolicies
    - validatingadmissionpolicybindings
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [services]
  verbs: [get]
{{- end }}

{{- define "crisp.rules.fairQueueing" }}
- apiGroups: [flowcontrol.apiserver.k8s.io]
  resources: [flowschemas, prioritylevelconfigurations]
  verbs: [get, list, watch]
{{- end }}

{{- define "crisp.rules.webhook" }}
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations]
  verbs: [create]
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations]
  resourceNames: [kube-crisp-projections]
  verbs: [get, update]
{{- end }}
