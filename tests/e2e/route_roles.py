"""Who may call each command's route. This is the policy, kept apart from the declarations."""

# The roles, the method, and the routes under /api/v1/.
POLICY = [
    ("admin", "GET", "verification access-tokens"),
    ("admin", "POST", """
        settings tenants meters prices contracts aliases owners imports/jobs imports/sacct
        assignments classes overdue/admissions reconciliations gaps/resolve detections
        findings/{id}/reopen rules/{rule}/add rules/{rule}/change
        backtests findings/resolve rules rules/{rule}/remove tenants/{tenant}/freeze
        tenants/{tenant}/unfreeze bursts bursts/remove channels channels/{name}/test
        channels/{name}/remove periods/{period}/close approvals adjustments grants
        hooks hooks/{name}/test hooks/{name}/remove outbox/send outbox/retry rebuilds
        backups restorations segments expiries access-tokens access-tokens/{id}/revoke links
        prices/end invitations nodes/{node}/resend nodes/{node}/retire keys/{key}/revoke
        invoices/{number}/void changes/{id}/approve changes/{id}/undo retractions
        gpu-costs imports/prometheus"""),
    ("admin", "POST", "exposure-limit/reset"),
    ("admin tenant", "POST", "exposure-limit/lower questions/{finding}/answer"),
    ("admin tenant viewer", "GET", "exposure-limit questions"),
    ("admin", "POST", "findings/{id}/credit"),
    ("admin viewer", "GET", "findings/{id}/cost"),
    ("admin enrol", "POST", "nodes"),
    ("admin ingest", "POST", "imports/tokens"),
    ("admin events ingest", "POST", "events"),
    ("admin ingest leases", "POST", "leases leases/close"),
    ("admin payments", "POST", "top-ups refunds payments"),
    ("admin events ingest leases tenant viewer", "GET", "tenants/{tenant}/access"),
    ("admin ingest leases viewer", "GET", "leases"),
    ("admin tenant", "POST", "inbox/read"),
    ("admin tenant", "POST", "api-keys/freeze api-keys/unfreeze budgets budgets/remove"),
    ("admin tenant viewer", "GET", "api-keys budgets"),
    ("admin tenant viewer", "GET", """
        tenants prices contracts events event-sums sessions sessions/evidence usage inbox
        invoices invoices/{number} drafts arrears invoices/{number}/pdf
        invoices/{number}/statement invoices/{number}/proof adjustments wallets payments
        costs labels
        invoices/{number}/breakdown exports/focus account-status inbox/count"""),
    ("admin viewer", "GET", """
        reports/revenue reports/receivables reports/liability reports/utilisation reports/idle
        reports/margin gpu-costs
        checklist daily-spending gpus gpu-counts
        settings overview spending meters aliases owners conflicts counters holds mismatches
        overdue reconciliations reconciliations/{id} gaps findings findings/{id}
        reconciliations/{id}/documents
        findings/{id}/snapshot baselines baselines/days rules bursts channels hooks outbox
        ledger ledger/balances exports/journal audit segments nodes nodes/{node}/gaps keys
        refusals batch-counts changes"""),
    ("admin viewer", "POST", "prices/preview proofs/verification"),
]

ROLES_OF_ROUTES = {(method, f"/api/v1/{route}"): set(roles.split())
                   for roles, method, routes in POLICY for route in routes.split()}
