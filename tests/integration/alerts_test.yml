# For promtool: each example alert fires on the failing instance, and none on the healthy one.
rule_files: [../../examples/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'loopscope_ongoing_stall_seconds{job="a", instance="failing"}', values: 0+60x20}
      - {series: 'loopscope_ongoing_stall_seconds{job="b", instance="healthy"}', values: 0.2x20}
      - {series: 'loopscope_stalled_seconds_total{job="a", instance="failing", kind="gc"}', values: 0+1x20}
      - {series: 'loopscope_stalled_seconds_total{job="b", instance="healthy", kind="gc"}', values: 0+0.1x20}
      - {series: 'loopscope_wait_seconds_bucket{job="a", queue="io", le="0.1"}', values: 0+90x20}
      - {series: 'loopscope_wait_seconds_bucket{job="a", queue="io", le="0.25"}', values: 0+100x20}
      - {series: 'loopscope_wait_seconds_bucket{job="a", queue="io", le="+Inf"}', values: 0+100x20}
      - {series: 'loopscope_wait_seconds_bucket{job="b", queue="io", le="0.1"}', values: 0+100x20}
      - {series: 'loopscope_wait_seconds_bucket{job="b", queue="io", le="+Inf"}', values: 0+100x20}
      - {series: 'loopscope_utilisation_ratio{job="a", instance="failing"}', values: 0.95x20}
      - {series: 'loopscope_utilisation_ratio{job="b", instance="healthy"}', values: 0.5x20}
      - {series: 'loopscope_loops{job="a", instance="failing"}', values: 0x20}
      - {series: 'loopscope_loops{job="a", instance="lossy"}', values: 1x20}
      - {series: 'loopscope_loops{job="b", instance="healthy"}', values: 1x20}
      - {series: 'loopscope_events_total{job="a", instance="lossy"}', values: 0+1000x20}
      - {series: 'loopscope_lost_events_total{job="a", instance="lossy"}', values: 0+50x20}
      - {series: 'loopscope_events_total{job="b", instance="healthy"}', values: 0+1000x20}
      - {series: 'loopscope_lost_events_total{job="b", instance="healthy"}', values: 0+1x20}
      - {series: 'loopscope_traces_total{job="a", instance="failing", outcome="failed"}', values: 0+1x20}
      - {series: 'loopscope_traces_total{job="b", instance="healthy", outcome="written"}', values: 0+1x20}
    promql_expr_test:
      - expr: count by (alertname, job) (ALERTS{alertstate="firing"})
        eval_time: 18m
        exp_samples:
          - {labels: '{alertname="EventLoopHung", job="a"}', value: 1}
          - {labels: '{alertname="EventLoopStalls", job="a"}', value: 1}
          - {labels: '{alertname="EventLoopSlowToRead", job="a"}', value: 1}
          - {labels: '{alertname="EventLoopSaturated", job="a"}', value: 1}
          - {labels: '{alertname="LoopscopeIsBlind", job="a"}', value: 2}
          - {labels: '{alertname="LoopscopeCannotWrite", job="a"}', value: 1}
