# Prometheus alert rules for Berth. List this file under rule_files, and change the thresholds to suit.
# Every replica reports the same ledger, so each rule takes one value over all instances.
groups:
  - name: berth
    rules:
      # Without a replica that reads the ledger, none of the other rules can fire.
      - alert: BerthUnavailable
        expr: absent(berth_database_up == 1)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No replica of Berth can be scraped and read its database.

      # Room on hosts that are down, cordoned or disabled is not available.
      - alert: BerthClassRunningOut
        expr: max without (instance) (berth_resource_available / (berth_resource_capacity > 0)) < 0.1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'Only {{ $value | humanizePercentage }} of {{ $labels.resource_class }} is available. See "berth usage".'

      - alert: BerthOverCapacity
        expr: max without (instance) (berth_inventories_over_capacity) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.resource_class }} is over capacity on {{ $value }} of the providers. "berth audit" names them.'

      - alert: BerthOrphans
        expr: max without (instance, kind) (berth_last_audit_findings{kind="orphan"}) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: 'Consumers that have no owner: {{ $value }}. See "berth audit list".'

      # It also fires if the whole ledger has never been audited.
      - alert: BerthAuditStale
        expr: |
          max without (instance) (berth_database_up) == 1
            unless time() - max without (instance) (berth_last_ledger_check_timestamp_seconds) < 2 * 3600
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The whole ledger has not been audited for two hours. Is "berth audit --watch" running?

      # The audit still runs when Nova is away, or when nobody renews the owners file.
      - alert: BerthOwnersStale
        expr: time() - max without (instance) (berth_last_orphan_check_owners_timestamp_seconds) > 26 * 3600
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Orphans were last counted against owners that are now over a day old.

      - alert: BerthSourceStale
        expr: time() - max without (instance) (berth_source_last_sync_timestamp_seconds) > 600
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'Source {{ $labels.source }} has not been synced for ten minutes. Is "berth sync --watch" running?'

      # A long plan is not stuck while its steps keep ending, and a paused one has no series.
      - alert: BerthPlanStuck
        expr: max without (instance) (berth_plan_idle_seconds) > 3600
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'No step of plan {{ $labels.plan }} has ended for an hour. See "berth plan show {{ $labels.plan }}".'
