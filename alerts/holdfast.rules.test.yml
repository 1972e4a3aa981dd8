# promtool test rules alerts/holdfast.rules.test.yml
# AlertsTest in the examples runs this, and checks that the series here are ones that the example service exports.
rule_files:
  - ../examples/shop.rules.yml
  - holdfast.rules.yml
evaluation_interval: 1m
group_eval_order: [shop-jobs, holdfast-leases, holdfast-jobs]

tests:
  - name: one loss fires at once, and for ten minutes
    interval: 1m
    input_series:
      - series: holdfast_losses_total{job="shop", instance="a", group="stock", mode="exclusive", reason="deadline_passed"}
        values: 0x20 1x30
      - series: holdfast_losses_total{job="shop", instance="b", group="stock", mode="exclusive", reason="deadline_passed"}
        values: 0x50
    promql_expr_test:
      - eval_time: 20m
        expr: &firing count by (alertname, instance, name) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 21m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="HoldfastLeaseLost", instance="a"}', value: 1}
      - eval_time: 29m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="HoldfastLeaseLost", instance="a"}', value: 1}
      - eval_time: 32m
        expr: *firing
        exp_samples: []
    alert_rule_test:
      - eval_time: 21m
        alertname: HoldfastLeaseLost
        exp_alerts:
          - exp_labels: {severity: critical, job: shop, instance: a, group: stock, reason: deadline_passed}
            exp_annotations:
              summary: 'a lost a lease in group stock: deadline_passed'
              description: Work may have gone on without its lock. The instance's log names the lock.

  - name: a loss before the first scrape fires, but a gap in the scrapes or a restart does not
    interval: 1m
    input_series:
      - series: holdfast_losses_total{job="shop", instance="a", group="stock", mode="exclusive", reason="revoked"}
        values: _x5 1x20 _x20 1x10 0x10
    promql_expr_test:
      - eval_time: 6m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="HoldfastLeaseLost", instance="a"}', value: 1}
      - eval_time: 20m
        expr: *firing
        exp_samples: []
      - eval_time: 48m
        expr: *firing
        exp_samples: []
      - eval_time: 60m
        expr: *firing
        exp_samples: []

  - name: renewals that keep timing out fire, and one failover does not
    interval: 1m
    input_series:
      - series: holdfast_renewals_total{job="shop", instance="a", group="stock", mode="exclusive", outcome="failed"}
        values: 0x10 1+1x10 11x20
      - series: holdfast_renewals_total{job="shop", instance="b", group="stock", mode="exclusive", outcome="failed"}
        values: 0x10 25x30
      - series: holdfast_renewals_total{job="shop", instance="b", group="stock", mode="exclusive", outcome="confirmed"}
        values: 0+6x40
    promql_expr_test:
      - eval_time: 10m
        expr: *firing
        exp_samples: []
      - eval_time: 14m
        expr: *firing
        exp_samples: []
      - eval_time: 16m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="HoldfastSlowRenewals", instance="a"}', value: 1}
      - eval_time: 26m
        expr: *firing
        exp_samples: []
    alert_rule_test:
      - eval_time: 16m
        alertname: HoldfastSlowRenewals
        exp_alerts:
          - exp_labels: {severity: warning, job: shop, instance: a}
            exp_annotations:
              summary: 'Renewals on a keep timing out or failing'
              description: Leases will be lost if it gets worse. Run 'holdfast doctor' from that machine.

  - name: waits that stay long fire, whether they end in a grant or not
    interval: 1m
    input_series:
      - series: holdfast_wait_seconds_sum{job="shop", instance="a", group="stock", mode="exclusive", outcome="granted"}
        values: 0+10x20 200x20
      - series: holdfast_wait_seconds_count{job="shop", instance="a", group="stock", mode="exclusive", outcome="granted"}
        values: 0+20x20 400x20
      - series: holdfast_wait_seconds_sum{job="shop", instance="b", group="stock", mode="exclusive", outcome="busy"}
        values: 0+50x20 1000x20
      - series: holdfast_wait_seconds_count{job="shop", instance="b", group="stock", mode="exclusive", outcome="busy"}
        values: 0+10x20 200x20
    promql_expr_test:
      - eval_time: 10m
        expr: *firing
        exp_samples: []
      - eval_time: 12m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="HoldfastLongWaits"}', value: 1}
      - eval_time: 27m
        expr: *firing
        exp_samples: []
    alert_rule_test:
      - eval_time: 12m
        alertname: HoldfastLongWaits
        exp_alerts:
          - exp_labels: {severity: warning, job: shop, group: stock}
            exp_annotations:
              summary: 'Callers in shop wait 2s on average for locks in group stock'
              description: Run 'holdfast top' to see the longest holds and queues.

  - name: short waits, an outage and one election after a day are quiet
    interval: 1m
    input_series:
      - series: holdfast_wait_seconds_sum{job="shop", instance="a", group="stock", mode="exclusive", outcome="granted"}
        values: 0+90x40
      - series: holdfast_wait_seconds_count{job="shop", instance="a", group="stock", mode="exclusive", outcome="granted"}
        values: 0+100x40
      - series: holdfast_wait_seconds_sum{job="shop", instance="a", group="stock", mode="exclusive", outcome="failed"}
        values: 0+600x40
      - series: holdfast_wait_seconds_count{job="shop", instance="a", group="stock", mode="exclusive", outcome="failed"}
        values: 0+10x40
      - series: holdfast_wait_seconds_sum{job="shop", instance="a", group="other", mode="exclusive", outcome="granted"}
        values: 0x10 86400x30
      - series: holdfast_wait_seconds_count{job="shop", instance="a", group="other", mode="exclusive", outcome="granted"}
        values: 0x10 1x30
    promql_expr_test:
      - eval_time: 15m
        expr: *firing
        exp_samples: []
      - eval_time: 22m
        expr: *firing
        exp_samples: []
      - eval_time: 40m
        expr: *firing
        exp_samples: []

  - name: a job is missed only when no instance knows of a success within its own limit
    interval: 1m
    input_series:
      - series: holdfast_job_last_success_seconds{job="shop", instance="a", name="sales-report"}
        values: 0+60x20 1200x10 1920+60x5
      - series: holdfast_job_last_success_seconds{job="shop", instance="b", name="sales-report"}
        values: 0 60x35
    promql_expr_test:
      - eval_time: 20m
        expr: *firing
        exp_samples: []
      - eval_time: 27m
        expr: *firing
        exp_samples: []
      - eval_time: 28m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="HoldfastJobMissed", name="sales-report"}', value: 1}
      - eval_time: 33m
        expr: *firing
        exp_samples: []
    alert_rule_test:
      - eval_time: 30m
        alertname: HoldfastJobMissed
        exp_alerts:
          - exp_labels: {severity: critical, job: shop, name: sales-report}
            exp_annotations:
              summary: 'Job sales-report of shop has not succeeded for 10m 0s'
              description: Run 'holdfast jobs' to see whether its runs fail, or no instance starts it.

  - name: a job that no instance calls any more is missed
    interval: 1m
    input_series:
      - series: holdfast_job_last_success_seconds{job="shop", instance="a", name="sales-report"}
        values: 0+60x10 stale
    promql_expr_test:
      - eval_time: 12m
        expr: *firing
        exp_samples: []
      - eval_time: 60m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="HoldfastJobMissed", name="sales-report"}', value: 1}

  - name: a new job has as long as its limit for its first success
    interval: 1m
    input_series:
      - series: holdfast_job_last_success_seconds{job="shop", instance="a", name="sales-report"}
        values: _x30 0x20
    promql_expr_test:
      - eval_time: 35m
        expr: *firing
        exp_samples: []
      - eval_time: 39m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="HoldfastJobMissed", name="sales-report"}', value: 1}

  - name: a job with no limit of its own has 26 hours
    interval: 5m
    input_series:
      - series: holdfast_job_last_success_seconds{job="shop", instance="a", name="nightly"}
        values: 0 60x330
    promql_expr_test:
      - eval_time: 26h
        expr: *firing
        exp_samples: []
      - eval_time: 26h5m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="HoldfastJobMissed", name="nightly"}', value: 1}
