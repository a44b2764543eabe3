# Prometheus rules, for a scrape job named `hostorder` that reaches each replica directly.
groups:
  - name: hostorder
    rules:
      - alert: HostorderDown
        expr: up{job="hostorder"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: HostorderInventoryStale
        expr: hostorder_inventory_stale == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The files of {{ $labels.inventory }} are broken, and an older version is being served."
          description: "GET /inventories has the file and the line. A replica that restarts now will not come back."

      - alert: HostorderOverloaded
        expr: rate(hostorder_errors_total{code="overloaded"}[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is shedding requests."

      - alert: HostorderInternalError
        expr: increase(hostorder_errors_total{code="internal"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} failed on a request; its log has the request's id."

      - alert: HostorderSlow
        expr: >
          histogram_quantile(0.99,
            sum by (route, le) (rate(hostorder_http_request_duration_seconds_bucket[5m]))) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "More than one in a hundred requests to {{ $labels.route }} takes over 5 s."
