# Prometheus alert rules for csquery --prometheus. The thresholds follow csquery check's defaults.
groups:
  - name: csquery
    rules:
      - alert: RdmaPortDown
        expr: node_infiniband_state_id != 4 and max_over_time(node_infiniband_state_id[1d]) >= 4
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.device }}:{{ $labels.port }} was active and no longer is"

      - alert: RdmaLinkSlowed
        expr: >
          node_infiniband_rate_bytes_per_second
          < max_over_time(node_infiniband_rate_bytes_per_second[1d])
          and node_infiniband_state_id == 4
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.device }}:{{ $labels.port }} runs slower than it did"

      - alert: RdmaLinkFlapping
        expr: increase(node_infiniband_link_downed_total[1h]) > 2
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.device }}:{{ $labels.port }} keeps going down"

      - alert: RdmaLinkErrors
        expr: >
          increase(node_infiniband_symbol_error_total[1h]) > 10
          or increase(node_infiniband_port_errors_received_total[1h]) > 10
          or increase(node_infiniband_rx_icrc_encapsulated_errors_total[1h]) > 10
          or increase(node_infiniband_link_error_recovery_total[1h]) > 0
          or increase(node_infiniband_local_link_integrity_errors_total[1h]) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.device }}:{{ $labels.port }} has errors; suspect its cable"

      - alert: RdmaDiscards
        expr: increase(node_infiniband_port_discards_transmitted_total[1h]) > 100
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.device }}:{{ $labels.port }} drops outgoing packets"

      - alert: RdmaCounterSaturated
        expr: csquery_saturated{counter!~"port_xmit_wait|.*_(data|packets)"}
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.counter }} of {{ $labels.device }}:{{ $labels.port }} is stuck and cannot warn; reset it"

      - alert: RdmaCountersUnreadable
        expr: csquery_read_complete == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: csquery cannot read every device; run it by hand to see why

      - alert: RdmaCountersStale
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?csquery.prom"} > 300
        labels: { severity: warning }
        annotations:
          summary: csquery has not written its metrics for five minutes
