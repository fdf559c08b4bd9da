# Made from charts/crisp by scripts/generate-manifests. Do not edit.
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: "kube-crisp-apiserver"
  namespace: "kube-crisp"
  labels:
    app.kubernetes.io/component: apiserver
    app.kubernetes.io/instance: crisp
    app.kubernetes.io/name: crisp
    app.kubernetes.io/version: 0.1.0
spec:
  groups:
    - name: crisp
      rules:
        - alert: CrispDown
          expr: absent(kube_crisp_projections)
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No crisp replica is being scraped
            description: If none is running, projected kinds answer 503 and no namespace can finish deleting. Look at the pods.
        - alert: CrispProjectionNotServed
          expr: max by (projection, state) (kube_crisp_projection_state{state=~"failed|unrouted"}) == 1
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: A projection is not served
            description: "{{ $labels.projection }} is {{ $labels.state }}. `kubectl crisp status {{ $labels.projection }}` says why."
        - alert: CrispProjectionStale
          expr: max by (projection) (kube_crisp_projection_state{state="stale"}) == 1
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: A projection serves its previous configuration
            description: "The last change to {{ $labels.projection }} failed, and a restarted replica will not serve it. `kubectl crisp status {{ $labels.projection }}` says why."
        - alert: CrispQueriesFailing
          expr: |
            sum by (projection) (rate(kube_crisp_query_duration_seconds_count{result=~"error|timeout|unavailable"}[5m]))
              / sum by (projection) (rate(kube_crisp_query_duration_seconds_count[5m])) > 0.05
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: Queries are failing
            description: "{{ $value | humanizePercentage }} of the queries of {{ $labels.projection }} fail. The server's log has the database's errors. A failing admission webhook counts too."
        # The last bucket ends at 8.192 s, so for a higher limit only the mean can tell.
        - alert: CrispQueriesSlow
          expr: |
            histogram_quantile(0.99, sum by (projection, le) (rate(kube_crisp_query_duration_seconds_bucket[5m]))) > 5
            or sum by (projection) (rate(kube_crisp_query_duration_seconds_sum[5m]))
              / sum by (projection) (rate(kube_crisp_query_duration_seconds_count[5m])) > 5
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: Queries are slow
            description: "At least one query in a hundred of {{ $labels.projection }} takes over 5 s. Look for a missing index."
        - alert: CrispQueriesShed
          expr: sum by (projection) (rate(kube_crisp_query_shed_total[5m])) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: Requests are being refused with 429
            description: "{{ $labels.projection }} is at its maxConcurrentQueries. Raise that, or add replicas."
        - alert: CrispRowsUnmappable
          expr: sum by (projection) (rate(kube_crisp_query_rows_unmappable_total[15m])) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: Rows cannot be turned into objects
            description: "Clients do not see some rows of {{ $labels.projection }}. The warning on a list names the first, and why."
        - alert: CrispWatchPollsFailing
          expr: sum by (resource) (rate(kube_crisp_watch_poll_errors_total[5m])) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: Watchers are falling behind
            description: "Polls of {{ $labels.resource }} fail, so changes made in SQL reach watchers late."
        - alert: CrispWatchResyncFailing
          expr: max by (resource) (kube_crisp_watch_resync_failing) == 1
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: A watch cannot read its whole collection
            description: "Watchers of {{ $labels.resource }} may not learn of deleted rows. Check maxRows and the list query's timeout."
        - alert: CrispListenerDisconnected
          expr: min by (datasource, channel) (kube_crisp_watch_listener_connected) == 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: Database notifications are not arriving
            description: "A replica cannot listen to {{ $labels.channel }} on {{ $labels.datasource }}, and its watchers wait for polls."
        - alert: CrispPoolExhausted
          expr: max by (datasource) (rate(kube_crisp_datasource_wait_seconds_total[5m])) > 1
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: Queries wait for connections
            description: "On average more than one query is waiting for {{ $labels.datasource }}. Raise maxOpenConns, or speed up the queries."
        - alert: CrispNoPollLeader
          expr: max by (lease) (kube_crisp_poll_leader) == 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: No replica holds the lease
            description: "Every replica polls at followerPollInterval. Check that the server may update the Lease {{ $labels.lease }}."
