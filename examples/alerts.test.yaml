# promtool test rules examples/alerts.test.yaml
# The clock starts at 0.
rule_files: [alerts.yaml]
tests:
  - name: one replica is enough
    interval: 1m
    input_series:
      - { series: 'berth_database_up{instance="a"}', values: '0x30' }
      - { series: 'berth_database_up{instance="b"}', values: '1x10 0x20' }
    alert_rule_test:
      - { eval_time: 10m, alertname: BerthUnavailable }
      - eval_time: 20m
        alertname: BerthUnavailable
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: 'No replica of Berth can be scraped and read its database.'

  - name: a class runs out, once for two replicas, and one with no capacity does not
    interval: 1m
    input_series:
      - { series: 'berth_resource_capacity{instance="a",resource_class="VCPU"}', values: '100x60' }
      - { series: 'berth_resource_available{instance="a",resource_class="VCPU"}', values: '50x20 5x40' }
      - { series: 'berth_resource_capacity{instance="b",resource_class="VCPU"}', values: '100x60' }
      - { series: 'berth_resource_available{instance="b",resource_class="VCPU"}', values: '50x20 5x40' }
      - { series: 'berth_resource_capacity{instance="a",resource_class="PGPU"}', values: '0x60' }
      - { series: 'berth_resource_available{instance="a",resource_class="PGPU"}', values: '0x60' }
    alert_rule_test:
      - { eval_time: 30m, alertname: BerthClassRunningOut }
      - eval_time: 40m
        alertname: BerthClassRunningOut
        exp_alerts:
          - exp_labels: { severity: warning, resource_class: VCPU }
            exp_annotations:
              summary: 'Only 5% of VCPU is available. See "berth usage".'

  - name: over capacity, until it is mended
    interval: 1m
    input_series:
      - { series: 'berth_inventories_over_capacity{instance="a",resource_class="VCPU"}', values: '2x20 0x20' }
    alert_rule_test:
      - { eval_time: 10m, alertname: BerthOverCapacity }
      - eval_time: 20m
        alertname: BerthOverCapacity
        exp_alerts:
          - exp_labels: { severity: warning, resource_class: VCPU }
            exp_annotations:
              summary: 'VCPU is over capacity on 2 of the providers. "berth audit" names them.'
      - { eval_time: 25m, alertname: BerthOverCapacity }

  - name: orphans, and no other finding
    interval: 1m
    input_series:
      - { series: 'berth_last_audit_findings{instance="a",kind="orphan"}', values: '0x40 3x40' }
      - { series: 'berth_last_audit_findings{instance="a",kind="leftover"}', values: '9x80' }
    alert_rule_test:
      - { eval_time: 40m, alertname: BerthOrphans }
      - eval_time: 80m
        alertname: BerthOrphans
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: 'Consumers that have no owner: 3. See "berth audit list".'

  - name: the audit stops
    interval: 1m
    input_series:
      - { series: 'berth_database_up{instance="a"}', values: '1x150' }
      - { series: 'berth_last_ledger_check_timestamp_seconds{instance="a"}', values: '0x150' }
    alert_rule_test:
      - { eval_time: 2h, alertname: BerthAuditStale }
      - eval_time: 150m
        alertname: BerthAuditStale
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: 'The whole ledger has not been audited for two hours. Is "berth audit --watch" running?'

  - name: the audit has never run
    interval: 1m
    input_series:
      - { series: 'berth_database_up{instance="a"}', values: '1x20' }
    alert_rule_test:
      - eval_time: 20m
        alertname: BerthAuditStale
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: 'The whole ledger has not been audited for two hours. Is "berth audit --watch" running?'

  - name: the owners grow old
    interval: 1m
    input_series:
      - { series: 'berth_last_orphan_check_owners_timestamp_seconds{instance="a"}', values: '0x1620' }
    alert_rule_test:
      - { eval_time: 25h, alertname: BerthOwnersStale }
      - eval_time: 27h
        alertname: BerthOwnersStale
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: 'Orphans were last counted against owners that are now over a day old.'

  - name: one source of two stops
    interval: 1m
    input_series:
      - { series: 'berth_source_last_sync_timestamp_seconds{instance="a",source="nova"}', values: '0+60x20' }
      - { series: 'berth_source_last_sync_timestamp_seconds{instance="a",source="lab"}', values: '0x20' }
    alert_rule_test:
      - { eval_time: 10m, alertname: BerthSourceStale }
      - eval_time: 20m
        alertname: BerthSourceStale
        exp_alerts:
          - exp_labels: { severity: warning, source: lab }
            exp_annotations:
              summary: 'Source lab has not been synced for ten minutes. Is "berth sync --watch" running?'

  - name: one plan is stuck, and another is only slow
    interval: 1m
    input_series:
      - { series: 'berth_plan_idle_seconds{instance="a",plan="7"}', values: '0+60x90' }
      - { series: 'berth_plan_idle_seconds{instance="a",plan="8"}', values: '0+60x45 0+60x45' }
    alert_rule_test:
      - { eval_time: 1h, alertname: BerthPlanStuck }
      - eval_time: 90m
        alertname: BerthPlanStuck
        exp_alerts:
          - exp_labels: { severity: warning, plan: '7' }
            exp_annotations:
              summary: 'No step of plan 7 has ended for an hour. See "berth plan show 7".'
