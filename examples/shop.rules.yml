# For alerts/holdfast.rules.yml: the report runs every minute, so five minutes without a success are too long.
groups:
  - name: shop-jobs
    interval: 1m
    rules:
      - record: name:holdfast_job_max_age_seconds:limit
        expr: vector(5 * 60)
        labels:
          name: sales-report
