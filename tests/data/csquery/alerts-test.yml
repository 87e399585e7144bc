# For promtool test rules. Port 1 is faulty for a while, and port 2 is a spare.
rule_files: [../../../contrib/csquery-alerts.yml]
tests:
  - interval: 1m
    input_series:
      - series: node_infiniband_state_id{device="mlx5_0",port="1"}
        values: 4x9 1x9 4x100
      - series: node_infiniband_state_id{device="mlx5_0",port="2"}
        values: 1x120
      - series: node_infiniband_link_downed_total{device="mlx5_0",port="1"}
        values: 40x9 44x110
      - series: node_infiniband_symbol_error_total{device="mlx5_0",port="1"}
        values: 5000x9 5100x110
    promql_expr_test:
      - expr: count by (alertname, port) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: []
      - expr: count by (alertname, port) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{alertname="RdmaPortDown",port="1"}', value: 1 }
          - { labels: '{alertname="RdmaLinkFlapping",port="1"}', value: 1 }
          - { labels: '{alertname="RdmaLinkErrors",port="1"}', value: 1 }
      - expr: count by (alertname, port) (ALERTS{alertstate="firing"})
        eval_time: 90m
        exp_samples: []
