groups:
  - name: seatrial-runtime
    rules:
      - alert: ServiceShedsLoad
        expr: |
          sum by (namespace, job) (rate(seatrial_requests_shed_total[5m]))
            / sum by (namespace, job) (rate(seatrial_requests_total[5m])) > 0.01
        for: 5m
        labels:
          severity: page
        annotations:
          summary: '{{ $labels.job }} refuses {{ $value | humanizePercentage }} of its requests'
      - alert: ServiceNearItsLimit
        expr: avg by (namespace, job) (avg_over_time(seatrial_utilisation_ratio[10m])) > 0.8
        for: 10m
        labels:
          severity: ticket
        annotations:
          summary: '{{ $labels.job }} uses {{ $value | humanizePercentage }} of its capacity'
