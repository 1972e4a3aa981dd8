# Prometheus rules for Holdfast's meters. They need Prometheus 2.26 or later, and a scrape at least once a minute.
groups:
  - name: holdfast-leases
    rules:
      - alert: HoldfastLeaseLost
        # The second half finds a loss that came before the counter's first scrape, which increase() cannot see.
        expr: |
          sum by (job, instance, group, reason) (
            increase(holdfast_losses_total[10m]) > 0
            or (holdfast_losses_total > 0 unless last_over_time(holdfast_losses_total[1h] offset 10m))
          )
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.instance }} lost a lease in group {{ $labels.group }}: {{ $labels.reason }}'
          description: Work may have gone on without its lock. The instance's log names the lock.

      - alert: HoldfastSlowRenewals
        # A renewal that times out counts as failed. One failover is over before this fires.
        expr: sum by (job, instance) (increase(holdfast_renewals_total{outcome="failed"}[3m])) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'Renewals on {{ $labels.instance }} keep timing out or failing'
          description: Leases will be lost if it gets worse. Run 'holdfast doctor' from that machine.

      - alert: HoldfastLongWaits
        # A single long wait, such as that of a newly elected leader, is out of the window before this fires.
        expr: |
          sum by (job, group) (rate(holdfast_wait_seconds_sum{outcome=~"granted|busy"}[5m]))
            / sum by (job, group) (rate(holdfast_wait_seconds_count{outcome=~"granted|busy"}[5m]))
            > 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: 'Callers in {{ $labels.job }} wait {{ $value | humanizeDuration }} on average for locks in group {{ $labels.group }}'
          description: Run 'holdfast top' to see the longest holds and queues.

  - name: holdfast-jobs
    interval: 1m
    rules:
      # Only one instance runs each tick, so take the latest success that any of them knows of. It is 0 if there is none.
      - record: job_name:holdfast_job_last_success_seconds:max
        expr: max by (job, name) (holdfast_job_last_success_seconds)

      - record: job_name:holdfast_job_seen_seconds:timestamp
        expr: timestamp(job_name:holdfast_job_last_success_seconds:max)

      # The gauge is gone if no instance has called the job since a restart, so look back. A job that has never
      # succeeded counts from when it was first seen.
      - record: job_name:holdfast_job_success_age_seconds:min
        expr: |
          time() - (
            max_over_time(job_name:holdfast_job_last_success_seconds:max[8d]) > 0
            or min_over_time(job_name:holdfast_job_seen_seconds:timestamp[8d])
          )

      - alert: HoldfastJobMissed
        # The limit is 26 hours, unless you record a name:holdfast_job_max_age_seconds:limit for the job's name.
        expr: |
          job_name:holdfast_job_success_age_seconds:min > on (name) group_left () name:holdfast_job_max_age_seconds:limit
          or (job_name:holdfast_job_success_age_seconds:min > 26 * 3600 unless on (name) name:holdfast_job_max_age_seconds:limit)
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: 'Job {{ $labels.name }} of {{ $labels.job }} has not succeeded for {{ $value | humanizeDuration }}'
          description: Run 'holdfast jobs' to see whether its runs fail, or no instance starts it.
