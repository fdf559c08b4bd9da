# For `promtool test rules`.
rule_files: [rules.yaml]
tests:
  - name: a healthy server
    interval: 1m
    input_series:
      - {series: 'kube_crisp_query_duration_seconds_count{projection="a",result="success"}', values: 0+50x40}
      - {series: 'kube_crisp_query_duration_seconds_count{projection="a",result="not_found"}', values: 0+50x40}
      - {series: 'kube_crisp_query_duration_seconds_sum{projection="a"}', values: 0+1x40}
      - {series: 'kube_crisp_query_duration_seconds_bucket{projection="a",le="4.096"}', values: 0+100x40}
      - {series: 'kube_crisp_query_duration_seconds_bucket{projection="a",le="8.192"}', values: 0+100x40}
      - {series: 'kube_crisp_query_duration_seconds_bucket{projection="a",le="+Inf"}', values: 0+100x40}
      - {series: 'kube_crisp_projections{state="serving"}', values: 1+0x40}
      - {series: 'kube_crisp_projection_state{projection="a",state="serving"}', values: 1+0x40}
      - {series: 'kube_crisp_projection_state{projection="a",state="failed"}', values: 0+0x40}
      - {series: 'kube_crisp_projection_state{projection="b",state="stale"}', values: 0+0x40}
      - {series: 'kube_crisp_query_shed_total{projection="a"}', values: 7+0x40}
      - {series: 'kube_crisp_query_rows_unmappable_total{projection="a"}', values: 7+0x40}
      - {series: 'kube_crisp_watch_poll_errors_total{resource="as.example.com",reason="failed"}', values: 7+0x40}
      - {series: 'kube_crisp_watch_resync_failing{resource="as.example.com"}', values: 0+0x40}
      - {series: 'kube_crisp_watch_listener_connected{datasource="d",channel="c",pod="one"}', values: 1+0x40}
      - {series: 'kube_crisp_watch_listener_connected{datasource="d",channel="c",pod="two"}', values: 1+0x40}
      - {series: 'kube_crisp_datasource_wait_seconds_total{datasource="d"}', values: 0+1x40}
      - {series: 'kube_crisp_poll_leader{lease="l",pod="one"}', values: 1+0x40}
      - {series: 'kube_crisp_poll_leader{lease="l",pod="two"}', values: 0+0x40}
    promql_expr_test:
      - expr: count without (alertstate, severity) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: []
  - name: no server
    interval: 1m
    promql_expr_test:
      - expr: count without (alertstate, severity) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="CrispDown"}', value: 1}
  - name: every fault
    interval: 1m
    input_series:
      - {series: 'kube_crisp_query_duration_seconds_count{projection="a",result="success"}', values: 0+90x40}
      - {series: 'kube_crisp_query_duration_seconds_count{projection="a",result="timeout"}', values: 0+10x40}
      - {series: 'kube_crisp_query_duration_seconds_sum{projection="a"}', values: 0+70x40}
      - {series: 'kube_crisp_query_duration_seconds_bucket{projection="a",le="4.096"}', values: 0+90x40}
      - {series: 'kube_crisp_query_duration_seconds_bucket{projection="a",le="8.192"}', values: 0+100x40}
      - {series: 'kube_crisp_query_duration_seconds_bucket{projection="a",le="+Inf"}', values: 0+100x40}
      - {series: 'kube_crisp_projections{state="serving"}', values: 1+0x40}
      - {series: 'kube_crisp_projection_state{projection="a",state="serving"}', values: 0+0x40}
      - {series: 'kube_crisp_projection_state{projection="a",state="failed"}', values: 1+0x40}
      - {series: 'kube_crisp_projection_state{projection="b",state="stale"}', values: 1+0x40}
      - {series: 'kube_crisp_query_shed_total{projection="a"}', values: 0+9x40}
      - {series: 'kube_crisp_query_rows_unmappable_total{projection="a"}', values: 0+9x40}
      - {series: 'kube_crisp_watch_poll_errors_total{resource="as.example.com",reason="failed"}', values: 0+9x40}
      - {series: 'kube_crisp_watch_resync_failing{resource="as.example.com"}', values: 1+0x40}
      - {series: 'kube_crisp_watch_listener_connected{datasource="d",channel="c",pod="one"}', values: 1+0x40}
      - {series: 'kube_crisp_watch_listener_connected{datasource="d",channel="c",pod="two"}', values: 0+0x40}
      - {series: 'kube_crisp_datasource_wait_seconds_total{datasource="d"}', values: 0+120x40}
      - {series: 'kube_crisp_poll_leader{lease="l",pod="one"}', values: 0+0x40}
      - {series: 'kube_crisp_poll_leader{lease="l",pod="two"}', values: 0+0x40}
    promql_expr_test:
      - expr: count without (alertstate, severity) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="CrispProjectionNotServed",projection="a",state="failed"}', value: 1}
          - {labels: '{alertname="CrispProjectionStale",projection="b"}', value: 1}
          - {labels: '{alertname="CrispQueriesFailing",projection="a"}', value: 1}
          - {labels: '{alertname="CrispQueriesSlow",projection="a"}', value: 1}
          - {labels: '{alertname="CrispQueriesShed",projection="a"}', value: 1}
          - {labels: '{alertname="CrispRowsUnmappable",projection="a"}', value: 1}
          - {labels: '{alertname="CrispWatchPollsFailing",resource="as.example.com"}', value: 1}
          - {labels: '{alertname="CrispWatchResyncFailing",resource="as.example.com"}', value: 1}
          - {labels: '{alertname="CrispListenerDisconnected",datasource="d",channel="c"}', value: 1}
          - {labels: '{alertname="CrispPoolExhausted",datasource="d"}', value: 1}
          - {labels: '{alertname="CrispNoPollLeader",lease="l"}', value: 1}
