# Prometheus rules, for a scrape job named `hostorder` that reaches each replica directly.
groups:
  - name: hostorder
    rules:
      - alert: HostorderDown
        # Service discovery drops a replica that is gone, and then there is no `up` to be 0.
        expr: up{job="hostorder"} == 0 or absent(up{job="hostorder"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: '{{ if $labels.instance }}{{ $labels.instance }} does not answer.{{ else }}There is no replica.{{ end }}'

      - alert: HostorderInventoryStale
        expr: hostorder_inventory_stale == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The files of {{ $labels.inventory }} cannot be read, and an older version is being served."
          description: "GET /inventories says why. A replica that restarts now may not come back."

      - alert: HostorderTokenFileStale
        expr: hostorder_token_file_stale == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The token file of {{ $labels.instance }} is broken, and its last good tokens are being accepted."

      - alert: HostorderPasswordFileStale
        expr: hostorder_password_files_stale > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "A vault password file of {{ $labels.instance }} is broken, and its last good password is being used."
          description: "The log names it. A replica that restarts now will not come back."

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
