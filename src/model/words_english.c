/* The English catalogue. Codes and the names of arguments are stored, so they never change; the
 * wording may. */
#include "model/document.h"
#include "model/notice.h"
#include "model/words.h"

const Phrase english[] = {
    /* Why a document is on hold, and remarks on closing a month. */
    {"block.no_prices",
     "no prices apply to this tenant; load some with `prices load`, then run `reconcile`"},
    {"block.missing_price",
     "{meter} on {sku} has no price in force at {time}; load one with `prices load`, then run "
     "`reconcile`"},
    {"block.too_large", "its amount is too large to store; check the tenant's prices and usage"},

    {HOLD_FINDING, "finding {id}: {&why}. {&remedy}"},
    {HOLD_APPROVAL, "it is waiting for approval; run `invoices approve`"},
    {HOLD_UNEXPLAINED,
     "nothing explains this correction; run `verify`, and then `invoices approve` if the "
     "correction is right"},
    {"close.unknown_requests",
     "some requests to {sku} gave no counts of tokens, and were not billed"},
    {"close.open_lease", "the lease {id} has no end, and was billed up to the month's end"},
    {"close.unpriced_meter", "{meter} has no price at all, and was not billed"},
    {"close.slice_priced_as_any",
     "the MIG slice {sku} has no price of its own, so it took the price of *, as a whole GPU "
     "would"},
    {"close.lookalike_priced_as_any",
     "the SKU \"{sku}\" takes the price of *, but looks like \"{other}\", which has its own price; "
     "if they are the same GPU, load an alias with `aliases load`"},
    {"close.unmatched", "{,hours} GPU-hours that agents saw match no lease, and were not billed; "
                        "see `mismatches list`"},

    /* The sentences of findings. */
    {"mismatch.duplicate",
     "another agent or batch also reported {device} at this time; the use is counted once"},
    {"mismatch.unmatched",
     "this use belongs to no lease, and is not billed, since the lease {lease} may be the same "
     "use"},
    {"mismatch.beyond_lease", "agents saw more GPU time than the lease bills"},
    {"mismatch.mixed_models",
     "the lease names no GPU model, and is billed as {model} though it ran on {other} too"},
    {"mismatch.unseen_card",
     "no agent has seen {device}; if the lease misspells it, the session {other} bills the same "
     "use again"},
    {"mismatch.unowned", "GPUs were in use with no known owner, so no tenant is billed"},
    {"mismatch.missing_batches", "some batches of {node} have not arrived"},
    {"mismatch.no_agent", "the scheduler ran jobs on {node}, and no agent there has reported"},
    {"mismatch.unread", "usage on {node} may be missing or misplaced: {&trouble}"},
    {"mismatch.xid", "{device} had the hardware fault Xid {xid}"},
    {"mismatch.card_lost", "{device} dropped off its node, or needed a reset"},
    {"mismatch.card_hung", "{device} did not answer the agent"},
    {"mismatch.counter_reset",
     "the token counters of {device} restarted from 0, so the tokens just before that are "
     "unknown"},
    {"mismatch.token_mismatch",
     "the token counters and the events of {model} differ by more than 1%; see `counters list`"},
    {"mismatch.cloned_key",
     "two machines use the signing key of {node}; enrol each machine again, and revoke that "
     "signing key"},

    {"review.drift",
     "reconciliation {report} repaired drift that nothing explains: the {sum} sum of {meter} on "
     "{sku} for {tenant} from {start} was {,before} {@unit}, and the recount gave {,after} {@unit} "
     "(sums "
     "repaired: {,count})"},
    {"review.holds",
     "reconciliation {report} found {,before} GPU-seconds on {sku} in the sessions of {tenant} "
     "from {start}, but {,after} in the recount; bills follow the recount, and `rebuild` repairs "
     "the sessions"},
    {"review.evidence",
     "reconciliation has stopped, because evidence does not verify: {&item}: {&why}"},
    {"review.clock", "a server's clock showed {shown} when {expected} was expected, and that "
                     "server's scheduled billing waits while the difference lasts; correct the "
                     "clock or, if it is right, run `reconcile --trust-clock`"},
    {"review.restored",
     "a backup was restored, and all that came after it was lost: usage; documents: "
     "{,documents}{numbers}; wallet transactions: {,transactions}; changes, such as loads and "
     "retractions: {,changes}; credentials: {credentials}; audit entries: {,entries}. They "
     "can be read in {folder}. Scheduled billing waits until you resolve this finding. First send "
     "the usage and record the payments and other changes again, and tell the customers that their "
     "lost documents will be replaced"},
    {"review.restored_alone",
     "a backup whose last audit entry is of {time} was restored without the original store, so "
     "what came after it is lost and not known. New documents are numbered from {number}. "
     "Scheduled billing waits until you resolve this finding. First revoke again the credentials "
     "and signing keys, and freeze again the tenants, that were stopped since then; send the usage "
     "and record the payments and other changes again; and tell the customers that any later "
     "documents will be replaced"},
    {"review.labels",
     "events of {source} were stored without some of their labels, so check their prices: {why}"},
    {"review.token_total",
     "requests to {sku} have token counts that do not add up to their total, so they may be billed "
     "too little or too much; see `events list --problems`"},
    {"review.token_detail", "requests to {sku} have a token count that cannot be read or does not "
                            "fit the others, and were "
                            "billed without it; see `events list --problems`"},
    {"review.lookalike",
     "the new tenant \"{tenant}\" looks like the tenant \"{other}\", but has its own prices, "
     "limits and invoices, which are on hold. If they are one customer, map the first to the "
     "second with `owners load`. In either case, then resolve this finding"},
    {"review.lookalike_price",
     "a price was loaded for \"{other}\", which is no tenant, so it does not apply to the tenant "
     "\"{tenant}\"; if it should, take the load back with `changes undo` and correct the name"},
    {"review.stuck", "late data in {&batch} cannot be applied: {&why}"},
    {"review.set_aside",
     "data from {source} is too old to be checked for duplicates, so it is quarantined and not "
     "billed; see `late-data list` and `late-data admit`"},
    {"review.unreadable",
     "archived usage of {tenant} from the day that starts at {start} cannot be read, so that month "
     "is not billed or corrected; run `verify`, and copy the segment back from a backup"},
    {"review.gres",
     "Slurm jobs of {period} had gres/{gres}, whose size is not known, so it is not billed; "
     "import them again with `--gres-per-gpu {gres}=N`, and resolve this finding"},
    {"review.unclosed",
     "{period} is not closed, so its usage is not billed (tenants: {,count}, such as {first}); run "
     "`close {period}`, set `billing_start` if it is history, or resolve this finding to leave it "
     "unbilled"},
    {"review.final",
     "a lease of {tenant} has changed in a final month, which is not billed again; use "
     "`adjustments add` in a later month"},
    {"review.waiting_change",
     "change {change} waits for approval, because it would take {period} of {first_tenant} from "
     "{$before} to {$after} (invoiced months that change by a factor of {factor} or more: "
     "{,count}); "
     "`changes approve {change}` puts it in force, and `changes undo {change}` removes it"},
    {"review.hook_refused",
     "the hook {hook} refused {type} for {account} permanently, so it has not acted on it "
     "({&why}); "
     "fix the hook, run `outbox retry {word} --position {position}`, and resolve this finding"},
    {"review.warning_refused",
     "the hook {hook} refused warnings permanently; see why in `outbox list --given-up`, run "
     "`outbox retry {word}` to send them again, and resolve this finding"},
    {"review.channel_given_up",
     "messages to the channel {channel} were given up; see why in `outbox list --given-up`, run "
     "`outbox retry {word}` to send them again, and resolve this finding"},
    {"review.void",
     "the invoice of {tenant} for {period} is void; `close {period}` issues its replacement"},
    {"review.held_note",
     "a correction to {tenant} for {period} is on hold; `invoices list` says why"},
    {"review.refund",
     "gap {id} of {session} was refunded, but {node} has since reported that time; use "
     "`adjustments add` to take the refund back"},

    {"finding.spike", "{#value} {@measure} on {date}, against a daily mean of {#mean}"},
    {"finding.burn",
     "{#value} {@measure} in one hour, against a daily mean of {#mean} and a busiest hour of "
     "{#peak}"},
    {"finding.long_burn",
     "{#value} {@measure} in one hour, after 24 hours far above the daily mean of {#mean}"},
    {SURGE_ASKED,
     "{$excess} above the expected {$expected} in {,duration} h; the exposure limit is {$limit}"},
    {SURGE_AT_LIMIT, "{$excess} above the expected {$expected} in {,duration} h, with the exposure "
                     "limit of {$limit} reached"},
    {SURGE_ON_NEW_MODEL, "{$excess} above the expected {$expected} in {,duration} h, on a costly "
                         "model that is new to the tenant"},
    {SURGE_ON_NEW_KEY, "{$excess} above the expected {$expected} in {,duration} h, on an API key "
                       "that is new or was long unused"},
    {SURGE_FROM_NEW_NETWORK, "{$excess} above the expected {$expected} in {,duration} h, from a "
                             "network that is new to the API key"},
    {"finding.baseline",
     "{#value} {@measure} on {date}, against a daily mean of {#mean} and a deviation of "
     "{#deviation}"},
    {"finding.zero",
     "no use for {days} days from {date}, after a daily mean of {#mean} {@measure}"},
    {"finding.zero_lost",
     "no use for {days} days from {date}, after a daily mean of {#mean} {@measure}, though an "
     "open session or unattributed traffic suggests that the tenant is running"},
    {"finding.rule",
     "{#value} {@measure} in the {@window} from {date} is {@comparison} the threshold of "
     "{#threshold} in the rule {rule}"},
    {"finding.leased_excess",
     "{#value} {@measure} on {date} is above the default limit of {#threshold}, and leases "
     "confirm the use"},
    {"finding.invoice",
     "the invoice's total of {$value} is {@comparison} the threshold of {$threshold} in the "
     "rule {rule}"},
    {"finding.gap", "{,hours} GPU-hours on {nodes} may have gone unmetered"},
    {"finding.leased_gap",
     "{,hours} leased GPU-hours on {nodes} were billed while the hardware was down or not "
     "reporting"},
    {"finding.fast_clock", "the clock of the source {source} is {,minutes} minutes fast"},
    {"finding.slow_clock", "the clock of the source {source} is {,minutes} minutes slow, or it "
                           "always sends its events that late"},
    {"finding.breaker",
     "{,count} tenants would have been frozen within an hour, and the limit is {,limit}"},
    {"finding.by_hand", "An operator has frozen this account."},
    {"finding.key_by_hand", "An operator has frozen this API key."},
    {"finding.unfrozen", "The freeze is lifted."},
    {"finding.test", "This is a test. No action is needed."},

    /* The audit log: detection. */
    {"finding.raised", "raised finding {id} ({severity}, {after}): {why}"},
    {"finding.escalated", "escalated finding {id} ({severity}, {after}): {why}"},
    {"finding.closed", "closed finding {id} as {@after}"},
    {"finding.reopened", "reopened finding {id}, which was {@before}"},
    {"rule.changed", "set the rule {rule} for {tenant} to {after}"},
    {"rule.removed", "removed the rule {rule} for {tenant}"},
    {"burst.added", "announced a burst of {tenant} from {from} to {to}"},
    {"burst.removed", "removed the burst of {tenant} from {from}"},
    {"budget.set", "set the {@window} budget of {label} at {tenant} to {$amount}"},
    {"budget.removed", "removed the {@window} budget of {label} at {tenant}"},
    {"budget.spent", "suspended {label} at {tenant}, which has spent its budget"},
    {"budget.resumed", "resumed {label} at {tenant}, which is within its budgets again"},
    {"term.budget_day", "daily"},
    {"term.budget_month", "monthly"},
    {"term.budget_of_api_key", "API key"},
    {"term.budget_of_project", "project"},
    {"term.budget_of_user", "user"},
    {"notice.account_label_over_budget",
     "The {@kind} {value} of {name} has spent its {@window} budget"},
    {"status.label_over_budget",
     "The {@kind} {value} has spent {$spent}, and its {@window} budget is {$budget}."},
    {"status.label_resumes", "It is refused until {resumes}, unless the budget is raised. The rest "
                             "of the account is not affected."},
    {"standing.label_over_budget",
     "the {@kind} {value} of {tenant} has spent {$spent}, and its {@window} budget is {$budget}"},
    {"api_key.frozen", "froze the API key {api_key} of {tenant}"},
    {"api_key.unfrozen", "unfroze the API key {api_key} of {tenant}"},
    {"tenant.frozen", "froze {tenant}"},
    {"tenant.unfrozen", "unfroze {tenant}"},

    /* What a tenant is told of its account's status. */
    {"notice.account_no_funds", "The account {name} needs a top-up to run"},
    {"notice.account_grace", "The balance of {name} has run out"},
    {"notice.account_low_balance", "The balance of {name} is running low"},
    {"notice.account_over_budget", "The account {name} has spent its monthly budget"},
    {"notice.account_near_budget", "The account {name} is near its monthly budget"},
    {"notice.account_resumed", "The account {name} can now run"},
    {"notice.account_funded", "The account {name} has funds"},
    {"notice.account_enough_balance", "The balance of {name} is no longer low"},
    {"notice.account_within_budget", "The account {name} is within its budget"},
    {"status.unusual_use", "This account was frozen because of unusual usage."},
    {"status.frozen",
     "No new work can start since the freeze on {frozen}. Work that is still running is billed. "
     "Your provider can lift the freeze, and no payment does."},
    {"status.frozen_until_answer",
     "No new work can start since the freeze on {frozen}. Work that is still running is billed. "
     "If the usage is yours, answer \"This is mine\" to the question about it. That lifts the "
     "freeze, and no payment does."},
    {"status.revoke_keys",
     "Check your sessions and tokens. If any usage is not yours, revoke your API keys now."},
    {"notice.account_key_frozen", "The API key {api_key} of {name} is frozen"},
    {"notice.account_key_unfrozen", "The API key {api_key} of {name} is no longer frozen"},
    {"notice.account_other_keys", "The API key {api_key} no longer suspends the account {name}"},
    {"status.key_leak",
     "The API key {api_key} was frozen on {frozen}, because it seems to have leaked."},
    {"status.key_operator", "Your provider froze the API key {api_key} on {frozen}."},
    {"status.key_tenant",
     "The API key {api_key} was frozen on {frozen}, at your account's request."},
    {"status.leak_amount", "By then it had spent {$amount} more than usual."},
    {"status.leak_suspends", "Your other API keys still work. A service that cannot stop a single "
                             "key suspends the whole account, until your provider resumes it."},
    {"status.leak_suspends_until_answer", "Your other API keys still work. A service that cannot "
                                          "stop a single key suspends the whole account."},
    {"status.other_keys", "Your other API keys are not affected."},
    {"status.replace_key", "If that usage was not yours, revoke the key and make a new one. If it "
                           "was, ask your provider to unfreeze the key."},
    {"status.replace_key_or_answer",
     "If that usage was not yours, revoke the key and make a new one. If it was, answer \"This is "
     "mine\" to the question about it, which lifts the freeze."},
    {"status.key_unfrozen", "The freeze of the API key {api_key} is lifted."},
    {"status.leak_confined",
     "The API key {api_key} stays frozen, but it no longer suspends the rest of the account."},
    {"status.never_funded", "This account is prepaid and has no funds yet, so work cannot start."},
    {"status.no_funds", "The balance has run out and is {$balance}, so no new work can start."},
    {"status.grace", "The balance has run out and is {$balance}."},
    {"status.low_balance", "The balance is down to {$balance}."},
    {"status.grant_starts", "A grant of {$grant} starts on {grant_starts}."},
    {"status.counts_due", "That figure takes off the {$owed} that is due on issued invoices."},
    {"status.runs_out", "At the present rate of spending, it runs out on {runs_out}."},
    {"status.true_up", "It runs out on {runs_out}, when the rest of this month's commitment is "
                       "charged. That is {$true_up} so far."},
    {"status.pay_in_grace",
     "Top up at least {$least} by {grace_ends}, or your work will be suspended."},
    {"status.grace_amount",
     "It is suspended sooner if the account is overdrawn by more than {$grace_amount}."},
    {"status.pay_to_resume", "Top up at least {$least} to resume."},
    {"status.pay_to_start", "Make a first top-up to start."},
    {"status.pay_for_use_to_start",
     "Top up at least {$least} to cover the usage so far and start."},
    {"status.advised", "A top-up of {$advised} ends the warning of a low balance."},
    {"status.advised_for_a_day", "A top-up of {$advised} ends the warning of a low balance, and "
                                 "covers a further day at this rate."},
    {"status.balance", "The balance is now {$balance}."},
    {"status.postpaid", "This account is now postpaid, and needs no balance."},
    {"status.over_budget", "This month's spending of {$spent} has reached the budget of {$budget}, "
                           "so no new work can start."},
    {"status.budget_resumes", "The budget starts afresh on {month_ends}. To run sooner, ask your "
                              "provider to raise it. A payment does not raise it."},
    {"status.near_budget", "This month's spending is {$spent} of a budget of {$budget}. No new "
                           "work can start once it is all spent."},
    {"status.budget_reached", "At the present rate of spending, that happens on {budget_reached}."},
    {"status.budget_renews",
     "The budget starts afresh on {month_ends}. Your provider can raise it."},
    {"status.within_budget", "This month's spending is {$spent} of a budget of {$budget}."},
    {"status.no_budget", "This account no longer has a monthly budget."},
    {"status.may_run", "New work can start now."},
    {"status.due", "Pay {$due} for {due_number} by {due_date}."},
    {"status.due_several",
     "Pay {$due} for several documents. The first, {due_number}, is due by {due_date}."},
    {"status.overdue", "Pay {$overdue} for {overdue_number} now. It was due by {overdue_date}."},
    {"status.overdue_several", "Pay {$overdue} for several documents now. The first, "
                               "{overdue_number}, was due by {overdue_date}."},
    {"status.pay_online", "Pay online: {url}"},
    {"status.how_to_pay", "How to pay: {instructions}"},
    {"status.ask_how_to_pay", "Your provider can tell you how to pay."},
    {"status.contact", "Questions: {contact}"},
    {"status.ask_provider", "If you have questions, ask your provider."},
    {"notice.login_link", "Your link to the billing portal"},
    {"login_link.start", "Somebody asked for a login link for this address. Each link below works "
                         "once, until {expires}."},
    {"login_link.more", "More accounts have this address. Ask your provider for links to them."},
    {"login_link.end", "If you did not ask, you need do nothing. Do not pass this email on."},
    {"status.portal", "Your portal: {url}"},

    /* Questions to tenants, their answers, and the exposure limit. */
    {"notice.question", "Is this usage of {name} yours?"},
    {"question.key_spent",
     "The API key {api_key} has spent {$amount} more than expected since {from}."},
    {"question.account_spent", "This account has spent {$amount} more than expected since {from}."},
    {"question.will_freeze",
     "With no answer, {@target} is frozen when that amount reaches {$limit}."},
    {"question.goes_on", "With no answer, the usage goes on and is billed."},
    {"question.frozen_at_limit", "That has reached the limit of {$limit}, so {@target} was frozen. "
                                 "With no answer, it stays frozen."},
    {"question.frozen", "There was more reason than the amount, so {@target} was frozen."},
    {"question.closed", "This no longer needs an answer."},
    {"question.accepted",
     "The answer was \"This is mine\", so this usage is expected until {accepted_until}."},
    {"question.passed_on", "The answer was \"This is mine\". Your provider has been told, and only "
                           "your provider can lift a freeze."},
    {"question.stopped", "The answer was \"Stop it\", so {@target} was frozen and your provider "
                         "was told. Replace any API key that may have leaked."},
    {"question.mine_accepts",
     "\"This is mine\" lets the usage go on for a {days}-day period. It is billed as usual."},
    {"question.mine_lifts", "\"This is mine\" lifts this freeze, and lets the usage go on for a "
                            "{days}-day period. It is billed as usual."},
    {"question.mine_is_passed_on",
     "\"This is mine\" tells your provider, who decides whether to lift the freeze."},
    {"question.stop_freezes",
     "\"Stop it\" freezes {@target} at once, until your provider lifts the freeze."},
    {"question.mine_link", "{mine_url}"},
    {"question.stop_link", "{stop_url}"},
    {"question.links",
     "Each link asks you to confirm, and works once, until {expires}. Do not pass this email on."},
    {"question.answer_in_portal", "Answer in the portal, or tell your provider."},
    {"question_sms.key_spent",
     "{short_name}: API key {short_key} spent {$amount} more than expected."},
    {"question_sms.account_spent", "{short_name} spent {$amount} more than expected."},
    {"question_sms.will_freeze", "With no answer, it is frozen at {$limit}."},
    {"question_sms.goes_on", "With no answer, it goes on and is billed."},
    {"question_sms.frozen", "It is frozen."},
    {"question_sms.frozen_at_limit", "It is frozen unless you say it is yours."},
    {"question_sms.links", "Mine (for {days} d): {mine_url}\nStop it: {stop_url}"},
    {"term.the_key", "the key"},
    {"term.the_account", "the account"},
    {"term.answer_mine", "This is mine"},
    {"term.answer_stop", "Stop it"},
    {"term.via_link", "by a link"},
    {"term.via_portal", "in the portal"},
    {"term.via_operator", "through an operator"},
    {"obstacle.no_console_url",
     "The messages have no links, because the setting console_url is not a URL."},
    {"obstacle.links_off",
     "The messages have no links, because the setting answer_link_hours is 0."},
    {"obstacle.no_email", "No email was sent, because the tenant has no email address."},
    {"obstacle.no_email_channel",
     "No email was sent, because no channel reaches tenants by email."},
    {"obstacle.no_phone", "No SMS was sent, because the tenant has no phone number."},
    {"obstacle.no_sms_channel", "No SMS was sent, because no channel reaches tenants by phone."},
    {"notice.answered_mine", "{name} says that the usage is its own"},
    {"notice.answered_stop", "{name} has stopped usage that is not its own"},
    {"remedy.accepted", "The finding is closed as planned. If the answer is wrong, run `questions "
                        "answer {finding} --as stop`"},
    {"remedy.mine_passed_on", "The tenant's answer cannot lift this freeze. If you believe it, run "
                              "`questions answer {finding} --as mine`"},
    {"remedy.stopped", "The usage is frozen. To confirm the leak, run `findings resolve {finding} "
                       "--as confirmed --reason TEXT`"},
    {"question.asked",
     "asked {tenant} about finding {id}, with {$amount} spent above the expected"},
    {"question.answered", "recorded that {tenant} answered \"{@answer}\" to finding {id}, {@via}"},
    {"exposure_limit.lowered", "lowered the exposure limit of {tenant} from {$before} to {$after}"},
    {"exposure_limit.reset", "removed the exposure limit of {$before} that {tenant} had chosen"},

    /* Notices, and the terms in them. */
    {NOTICE_FROZEN, "The account {name} is frozen"},
    {NOTICE_UNFROZEN, "The account {name} is no longer frozen"},
    {NOTICE_KEY_FROZEN, "The API key {api_key} of {name} is frozen"},
    {NOTICE_KEY_UNFROZEN, "The API key {api_key} of {name} is no longer frozen"},
    {NOTICE_TEST, "A test of notifications from gpumeter"},
    {"notice.blocked", "Billing of {name} is on hold"},
    {"notice.breaker", "Automatic freezing has stopped"},
    {"notice.about_tenant", "The account {name} needs a review"},
    {"notice.general", "Metering needs a review"},
    {"detail.stake", "Amount at risk: {$stake}"},
    {"detail.hours", "GPU-hours: {,hours}"},
    {"detail.clue", "Likely cause: {@clue}"},
    {"detail.sessions", "Sessions: {sessions}"},
    {"detail.nodes", "Nodes: {nodes}"},
    {"detail.keys", "API keys: {keys}"},
    {"detail.skus", "Models: {skus}"},
    {"detail.spared", "Not frozen: {@spared}"},
    {"remedy.frozen",
     "`gpumeter tenants unfreeze {tenant_word}` lifts the freeze. To close this finding, run "
     "`findings resolve {finding} --as confirmed --reason TEXT`"},
    {"remedy.key_frozen",
     "If the key has leaked, run `findings resolve {finding} --as confirmed --reason TEXT`, and "
     "`gpumeter tenants unfreeze {tenant_word}` once the key is revoked. If it has not, `findings "
     "resolve {finding} --as dismissed --reason TEXT` unfreezes the key"},
    {"remedy.frozen_by_rule",
     "`gpumeter tenants unfreeze {tenant_word}` lifts the freeze. To release the invoice, "
     "change the rule or run `findings resolve {finding} --as dismissed --reason TEXT`"},
    {"remedy.gap",
     "If the node's data does not arrive, find the gap in `gaps list` and decide on it with "
     "`gaps resolve`"},
    {"remedy.asked", "The tenant has been asked whether the usage is its own. If you know, run "
                     "`questions answer {finding} --as mine|stop`"},
    {"remedy.doubled",
     "To release the invoice, find the lease in `mismatches list` and correct it. Then run "
     "`findings resolve {finding} --as dismissed --reason TEXT`"},
    {"remedy.zero",
     "To release the invoice, resolve the gap in `gaps list` or map the traffic to the tenant. "
     "If nothing is missing, run `findings resolve {finding} --as dismissed --reason TEXT`"},
    {"remedy.daily_limit",
     "To release the invoice, raise the limit with `rules set daily_card_hours --tenant "
     "{tenant_word} --threshold N`, or run `findings resolve {finding} --as dismissed --reason "
     "TEXT`"},
    {"remedy.rule",
     "To release the invoice, correct the data, change the rule with `rules set`, or run "
     "`findings resolve {finding} --as dismissed --reason TEXT`"},
    {"remedy.skew", "Correct the sender's clock or time zone. Its events are billed at the times "
                    "that it gives. This finding clears 5 minutes after they are on time again."},
    {"remedy.breaker",
     "Dismiss the findings of legitimate use in `findings list --severity high`. Then run "
     "`findings resolve {finding} --as dismissed --reason TEXT`, which freezes the other "
     "tenants and resumes automatic freezing"},
    {"remedy.review",
     "To close this finding, run `findings resolve {finding} --as confirmed|dismissed|planned "
     "--reason TEXT`"},
    {"term.top_up", "top-up"},
    {"term.draw", "wallet draw"},
    {"term.expiry", "grant expiry"},
    {"term.card_hours", "GPU-hours"},
    {"term.amount", "spent"},
    {"term.lost_days", "days with no use and signs of running"},
    {"term.real_work", "real work, as far as the evidence shows"},
    {"term.double_counting", "double counting"},
    {"term.data_loss", "lost data"},
    {"term.quiet", "the tenant has stopped using the service"},
    {"term.new_key", "a leaked API key, since most of the use is on a new key"},
    {"term.one_key", "a leaked API key, since most of the use is on one of several keys"},
    {"term.new_sku",
     "a leaked API key, since most of the use is on a model that is new to the tenant"},
    {"term.exempt", "the tenant is exempt"},
    {"term.notify_only", "the setting notify_only is on"},
    {"term.threshold", "a freeze floor or a freeze factor is set to none"},
    {"term.leaked_key", "a leaked API key"},
    {"term.new_tenant", "the tenant is too new to have a reliable baseline"},
    {"term.burst", "the burst was announced"},
    {"term.breaker", "too many tenants would be frozen together"},

    /* An account's status. */
    {"standing.frozen", "{tenant} is frozen until an operator unfreezes it"},
    {"standing.leaked_key", "{tenant} is frozen, because one of its API keys seems to have leaked; "
                            "a check that names another key passes"},
    {"standing.key_leak",
     "the API key {api_key} of {tenant} is frozen, because it seems to have leaked"},
    {"standing.key_operator",
     "the API key {api_key} of {tenant} is frozen until an operator unfreezes it"},
    {"standing.key_tenant", "the API key {api_key} of {tenant} is frozen at the tenant's request"},
    {"standing.no_funds",
     "the prepaid balance of {tenant} is {$balance}; a top-up lifts the suspension"},
    {"standing.over_budget", "{tenant} has spent {$spent} this month, and its budget is {$budget}"},
    {"standing.grace",
     "the prepaid balance of {tenant} is {$balance}, and the tenant will be suspended at "
     "{grace_ends}"},
    {"standing.low_balance", "the prepaid balance of {tenant} is down to {$balance}"},
    {"standing.true_up",
     "the prepaid balance of {tenant} is {$balance}, which will not cover its commitment for this "
     "month; the true-up so far is {$true_up}"},
    {"standing.near_budget", "{tenant} has spent {$spent} of its monthly budget of {$budget}"},
    {"standing.unpriced",
     "{tenant} uses {meter} on {sku}, which has no price, so its balance and spending leave "
     "that use out"},
    {"standing.ok", ""},

    /* The audit log: everything else. */
    {"tenant.suspended", "suspended {tenant}: {why}"},
    {"tenant.resumed", "lifted the suspension of {tenant}"},
    {"tenant.warned", "warned that {why}"},
    {"money.moved", "recorded {number} for {tenant}: {@kind} of {$amount}"},
    {"cost.added",
     "set the cost of a GPU-hour of {sku} to {$after} from {from}, in place of \"{$before}\""},
    {"contract.added", "changed the contract of {tenant} from {period}: {before} became {after}"},
    {"session.classified", "changed the class of session {session} from {before} to {after}"},
    {"hook.added", "pointed the hook {hook} at {after}"},
    {"hook.retried", "queued given-up messages of the hook {hook} again: {count}"},
    {"hook.removed", "removed the hook {hook}; messages dropped: {count}"},

    {"clock.confirmed", "confirmed that the time is {after}; the last known time was {before}"},
    {"store.restored", "restored the store from {folder}"},
    {"setting.changed", "changed {setting} from {before} to {after}"},
    {"meter.added",
     "defined the meter {meter}, priced per {per}, from the field {field} of events of the type "
     "{type}"},
    {"month.closed", "closed {period}"},
    {"round.sealed", "made the checkpoint of epoch {round}; batches: {count}"},
    {"usage.repaired", "repaired the {sum} sum of {meter} on {sku} for {tenant} from {start}: "
                       "{before} became {after}"},
    {"usage.rebuilt", "rebuilt all usage: {count} batches read, {left_out} left out"},
    {"segment.sealed", "archived {count} batches of the day from {start} in the segment {name}"},
    {"evidence.expired",
     "made {period} and the months before it final, and removed {count} batches"},
    {"keys.expired", "removed the duplicate keys of events up to {period}"},
    {"batches.admitted", "admitted {count} quarantined batches"},
    {"store.moved", "moved the store from {folder} to PostgreSQL"},
    {"adjustment.added", "added adjustment {id} of {$amount} for {tenant} in {period}"},
    {"gap.resolved", "resolved gap {id} of {session}, from {from} to {to}: {after}"},
    {"document.voided", "voided {number} of {tenant} for {period} with {note}"},
    {"document.approved", "approved {number}"},
    {"store.created", "created the store: currency {currency}, time zone {timezone}"},
    {"tenant.created", "created tenant {tenant}"},
    {"tenant.changed", "changed {field} of tenant {tenant} from \"{before}\" to \"{after}\""},
    {"price.added_until",
     "priced {meter} on {sku} at {$after} for {tenant}, plan {plan} and class {class} from "
     "{from} until {until}, in place of \"{$before}\""},
    {"price.ended",
     "ended the prices of {meter} on {sku} for {tenant}, plan {plan} and class {class} at {from}"},
    {"price.added",
     "priced {meter} on {sku} at {$after} for {tenant}, plan {plan} and class {class} from "
     "{from}, in place of \"{$before}\""},
    {"node.added", "added node {node} with the signing key {key}"},
    {"node.asked", "asked node {node} to resend its batches from {from} to {to}"},
    {"node.asked_for_all", "asked node {node} to resend all its batches"},
    {"command.ran", "ran `{command}`"},
    {"node.retired", "retired node {node}"},
    {"key.replaced", "node {node} has replaced its signing key {key}"},
    {"key.revoked", "revoked the signing key {key} of node {node}"},
    {"alias.changed", "changed the SKU of {model} from \"{before}\" to \"{after}\""},
    {"owner.mapped",
     "mapped owner {owner} of cluster {cluster} to {after} from {from}, in place of \"{before}\""},
    {"session.assigned", "moved session {session} from {before} to {after}"},
    {"access_token.revoked", "revoked credential {id}"},
    {"access_token.created", "created credential {id} (role: {role}; tenants: {tenant})"},
    {"link.requested",
     "emailed a login link for {tenant} to {address}, at the request of {client}"},
    {"link.created", "created the console link {id} for {user} (role: {role}; tenants: {tenant})"},
    {"login.started", "logged in to the console as {role} (login {id})"},
    {"history.imported", "{url}: imported {hours} GPU-hours, from {from} to {to} (gaps: {gaps})"},
    {"import.stored", "imported {/file}: {new} new, {changed} changed"},
    {"event.retracted", "retracted event {id} of {source}: {content}"},
    {"change.waits", "made change {id} wait for approval"},
    {"change.approved", "approved change {id}"},
    {"change.undone", "undid change {id} ({kind})"},
    {"terms.undone", "undid the {table} of change {id}: {count} rows"},
    {"tenant.removed", "removed tenant {tenant}, which an undone change had created"},
    {"file.the body", "an uploaded file"},
    {"file.standard input", "standard input"},
    {"change.file", "{/file}: {new} new, {changed} changed"},
    {"change.billing_start", "set the billing start to {start}"},
    {"change.amendment", "amended lease {id}"},
    {"change.class", "set the class of session {session} to {class}"},
    {"events.relabelled", "amended the labels of events: {count}"},
    {"lease.amended", "amended job {id} from {&before} to {&after}"},
    {"request.conflict",
     "{count} requests in {/file} were already stored with other content, which is kept; the "
     "first is {id}"},
    {"document.issued", "issued {number} to {tenant} for {period}: {$total}"},

    {"batch.malformed", "refused a malformed batch: {&detail} ({count} so far)"},
    {"batch.unknown_node",
     "refused a batch from {node}: unknown node or signing key ({count} so far, from all "
     "unknown senders)"},
    {"batch.bad_signature",
     "refused a batch in the name of {node}: bad signature ({count} so far)"},
    {"batch.altered", "refused batch {sequence} of {node}: altered after signing ({count} so far)"},
    {"batch.invalid", "refused batch {sequence} of {node}: {&detail} ({count} so far)"},
    {"batch.simulation_mismatch", "refused batch {sequence} of {node}: {&detail} ({count} so far)"},
    {"batch.revoked_key",
     "refused batch {sequence} of {node}: its signing key is revoked or replaced ({count} so "
     "far)"},
    {"batch.replay", "dropped batch {sequence} of {node}, already stored ({count} so far)"},
    {"batch.sequence_reused", "refused batch {sequence} of {node}: that number is stored with "
                              "other content ({count} so far)"},

    /* Invoices and corrections. */
    {"line.", "{meter}: {sku}"},
    {"line.card_time", "GPU time: {sku}"},
    {"line.card_time_rounding", "Minimum and increment of sessions: {sku}"},
    {"line.card_time_refund", "Refund for outages: {sku}"},
    {"line.memory", "GPU memory: {sku}"},
    {"line.sm_active", "SM activity: {sku}"},
    {"line.gpu_busy", "Busy GPU time: {sku}"},
    {"line.cpu_time", "CPU cores"},
    {"line.ram", "RAM"},
    {"line.storage", "Storage"},
    {"line.input_tokens", "Input tokens: {sku}"},
    {"line.output_tokens", "Output tokens: {sku}"},
    {"line.cache_read_tokens", "Tokens read from cache: {sku}"},
    {"line.cache_write_tokens", "Tokens written to cache: {sku}"},
    {"line.reasoning_tokens", "Reasoning tokens: {sku}"},
    {"line.audio_input_tokens", "Audio input tokens: {sku}"},
    {"line.audio_output_tokens", "Audio output tokens: {sku}"},
    {"line.cache_write_1h_tokens", "Tokens written to the one-hour cache: {sku}"},
    {"line.unknown_requests", "Requests with no counts: {sku}"},
    {"line.discount", "Discount of {sku}"},
    {"line.commitment", "True-up to the monthly commitment of {sku}"},
    {"line.adjustment", "Adjustment: {sku}"},
    {"class.spot", "spot"},
    {"class.reserved", "reserved"},
    {"note.labels", "for {labels}"},
    {"note.tier", "tier above {above}"},
    {"note.no_price", "no price"},
    {"note.not_billed", "not billed"},
    {"unit.GPU-hour", "GPU-hour"},
    {"unit.GiB-hour", "GiB-hour"},
    {"unit.core-hour", "core-hour"},
    {"unit.GPU-month", "GPU-month"},
    {"unit.GiB-month", "GiB-month"},
    {"unit.core-month", "core-month"},
    {"unit.million tokens", "million tokens"},
    {"unit.request", "request"},

    {"cause.late_data", "Usage that was reported late"},
    {"cause.import", "Usage that was imported later"},
    {"cause.lease", "A lease was opened or closed"},
    {"cause.amendment", "Amended usage"},
    {"cause.mapping", "A change of who pays"},
    {"cause.assignment", "A session was reassigned"},
    {"cause.retraction", "A report of usage was taken back or restored"},
    {"cause.gap", "A gap in metering was resolved"},
    {"cause.price", "A change of price"},
    {"cause.alias", "A change of SKU"},
    {"cause.contract", "A change of contract"},
    {"cause.class", "A change of price class"},
    {"cause.labels", "A change of the tenant's labels"},
    {"cause.billing_start", "A change of the billing start"},
    {"cause.adjustment", "An adjustment"},
    {"cause.void", "The invoice was voided"},
    {"cause.drift", "A recount"},

    {"pdf.invoice", "Invoice"},
    {"pdf.debit_note", "Debit note"},
    {"pdf.credit_note", "Credit note"},
    {"pdf.draft", "Draft, not issued"},
    {"pdf.void", "{kind} (void)"},
    {"pdf.held", "On hold, not issued"},
    {"pdf.from", "From"},
    {"pdf.to", "To"},
    {"pdf.tax_id", "Tax ID: {id}"},
    {"pdf.issued", "Date of issue"},
    {"pdf.due_date", "Due date"},
    {"pdf.period", "Period of service"},
    {"pdf.range", "{from} to {to} ({zone})"},
    {"pdf.account", "Customer account"},
    {"pdf.plan", "Plan"},
    {"pdf.own_unit", "Counted in"},
    {"pdf.currency", "Currency"},
    {"pdf.voided_by", "Voided by"},
    {"pdf.replaces", "Replaces invoice"},
    {"pdf.corrects", "Corrects invoice"},
    {"pdf.cause", "Reason"},
    {"pdf.evidence", "Basis"},
    {"pdf.comma", ". "},
    {"pdf.description", "Description"},
    {"pdf.quantity", "Quantity"},
    {"pdf.unit", "Unit"},
    {"pdf.price", "Unit price"},
    {"pdf.amount", "Amount"},
    {"pdf.noted", "{title} ({note})"},
    {"pdf.subtotal", "Subtotal, without tax"},
    {"pdf.tax", "Tax at {rate}"},
    {"pdf.total", "Total ({currency})"},
    {"pdf.paid", "Paid, or taken from the wallet"},
    {"pdf.reserved", "Paid earlier, and reserved for the new invoice"},
    {"pdf.credited", "Credit notes"},
    {"pdf.due", "Amount due, as of {date}"},
    {"pdf.payment", "How to pay"},
    {"pdf.voids",
     "This document voids invoice {invoice} and all its corrections. What was paid on them counts "
     "toward the invoice that replaces it."},
    {"pdf.differences",
     "Quantities and amounts are the differences from invoice {invoice} and its earlier "
     "corrections."},
    {"pdf.includes_tax", "Unit prices and the amounts of lines include tax."},
    {"pdf.rounding",
     "Quantities are shown to at most six decimal places. Each amount comes from the exact "
     "quantity, rounded once."},
    {"pdf.footer", "{number}    Page {page} of {pages}"},
    {0},
};
