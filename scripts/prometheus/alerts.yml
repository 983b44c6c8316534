# Prometheus alert rules for Coffer. Scrape /metrics with a viewer's token, and list this file under rule_files.
# All machines of a wallet report the same figures of it, so give each wallet a job of its own.
groups:
  - name: coffer
    rules:
      - alert: CofferFrozen
        expr: max by (job) (coffer_frozen) == 1
        labels: {severity: critical}
        annotations:
          summary: The wallet is frozen, and no client gets a signature. `coffer status` says who froze it, and why.

      - alert: CofferNotReady
        expr: coffer_ready == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot use its {{ $labels.check }}. Its log has the cause."

      - alert: CofferLimitNearlyUsed
        expr: min without (instance) (coffer_limit_remaining / coffer_limit_size) < 0.2
        labels: {severity: warning}
        annotations:
          summary: "A limit of {{ $labels.rule }} per {{ $labels.per }} has {{ $value | humanizePercentage }} left."

      - alert: CofferRequestsWaiting
        expr: max by (job) (coffer_waiting_requests) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Requests have waited for approval for half an hour. See `coffer request list --state waiting`.

      - alert: CofferSendsNotMined
        expr: max by (job) (coffer_outbox_oldest_age_seconds) > 900
        labels: {severity: warning}
        annotations:
          summary: A send has not been mined for a quarter of an hour. See `coffer request list --state sent`.

      - alert: CofferKeysWithoutBackup
        expr: max by (job) (coffer_keys_without_backup) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} keys are in no backup. Run `coffer backup`."
