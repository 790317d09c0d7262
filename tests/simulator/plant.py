"""Plants bugs, one at a time, and fails unless the simulator catches each.

Usage: plant.py BUILD [WORD | --quick]. WORD picks the bugs that have it in their name or file,
and --quick picks a few that early seeds catch, which `make simulate` plants.
A changed copy of one file is compiled in a temporary folder, and linked in place of the real one.
"""
import json
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

SOURCES = Path(__file__).resolve().parents[2] / "src"
SEEDS = 300


class Bug(NamedTuple):
    name: str
    file: str
    right: str
    wrong: str
    is_quick: bool = False


BUGS = [
    Bug("the agent drops a batch that got no reply", "agent/step.c",
        "advice == ADVICE_RETRY) {", "advice == ADVICE_RETRY && (advice = ADVICE_DISCARD, 0)) {"),
    Bug("the agent keeps no draft of its open batch", "agent/step.c",
        "actions.draft = recorder_draft(agent->recorder, event.now);", ";"),
    Bug("the agent takes lengths from the wall clock", "agent/recorder.c",
        "absorbs ? MAX(span.from_ms, now.wall_ms) : span.to_ms", "MAX(span.from_ms, now.wall_ms)"),
    Bug("the agent bills a process that it has seen only once", "agent/allocations.c",
        "has_holder(before, holder) ? span : NO_TIME", "span"),
    Bug("the agent gives unknown memory as zero", "agent/allocations.c",
        "share->memory_mib,", "MAX(share->memory_mib, 0),"),
    Bug("intake acknowledges a batch whose commit failed", "platform/db/transaction.c",
        'return fail(error, store->commit_failure, "the commit was told to fail");',
        "return store->engine->roll_back(store->connection), true;", is_quick=True),
    Bug("intake does not check a batch's records against its header", "metering/ingest/readings.c",
        "if (!batch_parts_intact(batch))", "if (false)"),
    Bug("intake takes an event with other content as a repeat", "metering/live/events_sql.c",
        "stored.content == content &&", ""),
    Bug("intake lets two leases have one GPU", "metering/ingest/leases_flow.c",
        "&other_id) > WHOLE_GPU)", "&other_id) > 2 * WHOLE_GPU)"),
    Bug("the meter adds an allocation to the lease that covers it", "metering/live/meter.c",
        "match_status == MATCH_BILLED", "match_status <= MATCH_LEASED"),
    Bug("the meter bills a GPU to two agents' runs", "metering/live/attribution.c",
        "if (interval_set_contains(circumstances->outranked, instant_ms, until_ms))", "if (false)"),
    Bug("the meter counts an unknown reading as zero", "metering/live/meter.c",
        "if (sample->busy_milligpus != UNKNOWN)\n"
        "        count_time(tally, usage, part, &meter_gpu_busy, ",
        "count_time(tally, usage, part, &meter_gpu_busy, 0 * "),
    Bug("the recount keeps a lease's first revision", "metering/recount/declarations.c",
        "revision_of(known) < revision_of(record)", "revision_of(known) > revision_of(record)"),
    Bug("the recount lets an owner's oldest mapping win", "metering/recount/declarations.c",
        "return mapping->span.from_ms > other->span.from_ms;",
        "return mapping->span.from_ms < other->span.from_ms;", is_quick=True),
    Bug("the recount bills a GPU to two agents' runs", "metering/recount/matching_rules.c",
        "alone.is_duplicate = is_outranked(rules, stretch, piece);", ""),
    Bug("the recount adds an allocation to its lease", "metering/recount/matching_rules.c",
        "part_of(rules, renters.own, false, piece)", "part_of(rules, renters.own, true, piece)"),
    Bug("the recount takes an unknown reading as a number", "metering/recount/sums.c",
        "length_ms = amount == UNKNOWN ? 0 : length_ms;", ""),
    Bug("the recount does not cut usage at midnight", "metering/recount/sums.c",
        "(Wide)use->amount * length_ms",
        "(Wide)use->amount * (span.to_ms - span.from_ms)", is_quick=True),
    Bug("rating keeps a session's first price to its end", "accounts/pricing/rating.c",
        "Range piece = range_overlap(rest, part.price.range);", "Range piece = rest;",
        is_quick=True),
    Bug("rating charges an adjustment as a credit", "accounts/pricing/rating.c",
        ".amount = adjustment->amount", ".amount = -adjustment->amount"),
    Bug("rating takes volume tiers as graduated", "accounts/pricing/tiers.c",
        "schedule.count > 0 && schedule.tiers->is_volume;", "false;"),
    Bug("rating starts the tiers again at each new price", "accounts/pricing/tiers.c",
        "split(&result, sorted[i], before, total);", "split(&result, sorted[i], 0, total);"),
    Bug("rating counts the tiers of all labels together", "accounts/pricing/tiers.c",
        "order ? order : strcmp(labels_of(left), labels_of(right));", "order;"),
    Bug("rating puts a tenant's label before a session's", "model/price.c",
        "labels_merge(own, first->usage_labels)", "labels_merge(first->usage_labels, own)"),
    Bug("a balance prices memory without its lease's labels",
        "accounts/receivables/session_terms_flow.c",
        "g_strdup(store_get_lease_labels(terms->store, session))", 'g_strdup("")'),
    Bug("a price's new label misses the stored events", "metering/live/labelled_sums_flow.c",
        "if (range_is_empty(following.range))", "if (true)"),
    Bug("a split's odd token always goes to one tenant", "metering/live/event_part.c",
        "split_offset_of_event(event->session)", "0"),
    Bug("rating bills each tenant of a split for all of the time", "accounts/pricing/rating.c",
        "split_length_ms(use->part, piece)", "length_ms"),
    Bug("rating leaves out a resource that has a price", "accounts/pricing/rating.c",
        " && !price_book_has_meter(rating->tariff.prices, use->meter)", ""),
    Bug("rating puts two prices on one line", "accounts/pricing/lines.c",
        "left->price_nanos == right->price_nanos && ", "", is_quick=True),
    Bug("reconciliation repairs a sum the wrong way", "invoicing/reconcile/compare_flow.c",
        ".quantity = comparison_unexplained(row)", ".quantity = -comparison_unexplained(row)"),
    Bug("reconciliation forgets what changed while it ran", "invoicing/reconcile/reconcile_flow.c",
        "store_forget_changed(run->context->store, run->result->report.epoch)",
        "store_forget_changed(run->context->store, run->result->report.epoch + 1)"),
    Bug("two reconciliations at once both repair a sum", "invoicing/reconcile/reconcile_flow.c",
        "run->outdated = compare_sums_version(context->store) != run->version;", ""),
    Bug("reconciliation leaves late data uncounted", "metering/ingest/late_data_flow.c",
        "matching_apply_late_batch(&batch, pass->matching);", ""),
    Bug("a rebuild loses the mappings", "server/admin/rebuild_flow.c",
        "store_put_mapping(store, &record->mapping);", ""),
    Bug("archiving forgets which batches it has", "metering/evidence/evidence_sql.c",
        "seen = store_find_archived(store, batch);", ";"),
    Bug("archiving states too short a time for a segment", "metering/evidence/archiving_flow.c",
        "MAX(covers->to_ms, evidence->covers.to_ms)", "evidence->covers.to_ms"),
    Bug("billing rounds a half down", "base/decimal.c",
        "rest >= divisor - rest", "rest > divisor - rest"),
    Bug("billing rounds the tax of each correction by itself", "invoicing/documents/draft.c",
        "document->total = document->subtotal + document->tax;",
        "document->tax = totals_of(document->subtotal, document->tax_terms).tax;"
        " document->total = document->subtotal + document->tax;"),
    Bug("billing takes a missing price as zero", "invoicing/documents/draft.c",
        "if (unpriced) {", "if (false) {"),
    Bug("billing misses a price that is dated back", "accounts/pricing/import_prices_flow.c",
        "{price_first_effect_ms(price), NEVER_MS}", "{context->now_ms, NEVER_MS}"),
    Bug("billing posts tax as a receivable", "accounts/receivables/postings.c",
        '"liabilities:tax"', "ACCOUNT_RECEIVABLE"),
    Bug("billing skips a number", "invoicing/documents/issuing_flow.c",
        "store_next_number(context->store, series))",
        "2 * store_next_number(context->store, series) - 1)"),
    Bug("a contract's discount is added", "accounts/pricing/rating.c",
        ".amount = -discount_on(", ".amount = discount_on("),
    Bug("a contract's true-up ignores the usage", "accounts/pricing/rating.c",
        "MAX(0, commitment - finishing->rating->amount)",
        "commitment > finishing->rating->amount ? commitment : 0"),
    Bug("a contract's plan starts a month late", "accounts/receivables/account_flow.c",
        "calendar_month(&account->calendar, month).from_ms",
        "calendar_month(&account->calendar, month).to_ms"),
    Bug("a contract that is dated back corrects nothing", "accounts/pricing/import_prices_flow.c",
        "{month_middle(month).from_ms, NEVER_MS}", "{context->now_ms, NEVER_MS}"),
    Bug("a wallet's grant pays for usage after its expiry", "accounts/receivables/wallet.c",
        ": cost->before(cost->source, instant_ms);", ": cost->total;"),
    Bug("a wallet's grant pays an earlier invoice", "accounts/receivables/wallet.c",
        "MIN(share - drawn, MAX(cost.unbilled, 0))", "share - drawn"),
    Bug("a wallet spends its grants in the order given", "accounts/receivables/wallet.c",
        "g_array_sort(wallet.grants, compare_expiries);", ""),
    Bug("a wallet keeps no overpayment", "accounts/receivables/settlement.c",
        "MIN(g_array_index(dues, Dues, i).due, 0)", "0"),
    Bug("a wallet's grant is written off before its close", "accounts/receivables/settlement.c",
        "closed_ms >= last.to_ms ?", "true ?"),
    Bug("a wallet refunds cash that usage has consumed", "accounts/receivables/wallets_flow.c",
        "refundable = balance.refundable;", "refundable = balance.on_ledger;"),
    Bug("a wallet takes a payment's second part as a repeat", "accounts/receivables/wallets_flow.c",
        "if (!text_equal(stored->document, stated->document))", "if (false)"),
    Bug("a wallet's refund is posted as a top-up", "accounts/receivables/postings.c",
        "{TRANSACTION_REFUND, ACCOUNT_WALLET, CASH}",
        "{TRANSACTION_REFUND, CASH, ACCOUNT_WALLET}"),
    Bug("a wallet's balance misses a change to a billed month",
        "accounts/receivables/balance_flow.c", "return causes->len == 0;", "return true;"),
    Bug("a wallet that is just empty suspends nobody", "accounts/receivables/account_status.c",
        "bool is_empty = account_status_is_empty(tenant, balance);",
        "bool is_empty = tenant->is_prepaid && balance_net(balance) < 0;"),
    Bug("a void invoice is replaced by any reconciliation", "invoicing/documents/issuing_flow.c",
        "if (!rated->replaces_void &&", "if (false &&"),
    Bug("a void invoice's payments are forgotten", "accounts/receivables/wallet.c",
        "month[next].due -= month[i].paid;", ""),
    Bug("a void invoice's payments are paid again by a grant",
        "accounts/receivables/settlement_flow.c", "if (!document_is_correction(document))",
        "if (false)"),
    Bug("a void invoice's replacement keeps its tax rate", "accounts/receivables/account_flow.c",
        "const Document *invoice = account_invoice(account, month);",
        "const Document *invoice = account_invoice(account, month) ?:"
        " document_find_void_note(account->documents, month_format(month).text);"),
    Bug("a decision on drift is not waited for", "invoicing/reconcile/drift_flow.c",
        "finding.response = RESPONSE_BLOCK;", "finding.response = RESPONSE_REVIEW;"),
    Bug("a decision on drift releases nothing", "invoicing/reconcile/reconcile_flow.c",
        "g_array_append_vals(run->days, on_hold->data, on_hold->len);", ""),
    Bug("a decision on an amendment is not waited for", "invoicing/documents/hold.c",
        "facts.has_change_to_approve || ", ""),
    Bug("a price of a month starts in the store's zone", "model/price_dates.c",
        "month ? calendar_month(calendar, (Month)month).from_ms : instant_ms", "instant_ms"),
    Bug("a price outlasts its end", "model/price_dates.c",
        "scope_end = earlier_of(scope_end, from);", ";"),
    Bug("the guard lets a price fall fivefold", "invoicing/reconcile/guard.c",
        "effect->is_invoiced && ", "effect->is_invoiced && effect->after > effect->billed && "),
    Bug("the guard puts a waiting change in force", "invoicing/reconcile/guard_flow.c",
        "change->id, EPOCH_WAITING", "change->id, store_open_epoch(context->store)"),
    Bug("an undo leaves its prices in force", "server/admin/undo_flow.c",
        "store_undo_terms(context->store, change->id);", ""),
    Bug("an undo forgets a tenant's earlier value", "server/admin/undo_flow.c",
        "tenant_restore_value(context, value);", ""),
    Bug("an undo restores no earlier mapping", "metering/ingest/revisions_flow.c",
        "g_ptr_array_add(restored, &mapping->other);", ";"),
    Bug("an undo takes back a lease that was changed since", "metering/ingest/revisions_flow.c",
        "revision_of(&lease->other) > revision_of(&lease->own);", "false;"),
    Bug("an undo leaves its events' ids taken", "metering/ingest/retraction_flow.c",
        "store_drop_duplicate_key(search->store, event);", ""),
    Bug("an undo of a retraction is missed by the recount", "metering/recount/retracted.c",
        " || retracted_has_batch(retracted, &batch->header))", ")"),
    Bug("an undo is missed by the recount", "metering/recount/retracted.c",
        "g_hash_table_contains(retracted->runs, &header->run) &&", "false &&"),
    Bug("a retraction is forgotten by a rebuild", "server/admin/rebuild_flow.c",
        "store_leave_out_retracted(store, &batch);", ""),
    Bug("a retraction subtracts an event that is still late", "metering/ingest/retraction_flow.c",
        "return evidence->epoch <= EPOCH_LATEST;", "return true;"),
    Bug("a retraction is forgotten when late data is applied", "metering/ingest/late_data_flow.c",
        "evidence_decode_standing(", "evidence_decode("),
    Bug("a server remembers the epoch between transactions", "platform/db/transaction.c",
        "g_hash_table_remove_all(store->steady_counters);", ""),
    Bug("a server remembers how far a tenant's usage reaches", "metering/live/usage_flow.c",
        "range_overlap(range, store_usage_extent(reader->store, reader->tenant));",
        "range_overlap(range, ({ static GData *known;"
        ' char *key = g_strdup_printf("%p %s", (void *)reader->store, reader->tenant);'
        " Range now = store_usage_extent(reader->store, reader->tenant);"
        " if (!g_datalist_get_data(&known, key))"
        " g_datalist_set_data(&known, key, g_memdup2(&now, sizeof now));"
        " *(Range *)g_datalist_get_data(&known, key); }));"),
]


def mutated(bug: Bug) -> str:
    text = (SOURCES / bug.file).read_text()
    if text.count(bug.right) != 1:
        sys.exit(f"src/{bug.file} has `{bug.right}` {text.count(bug.right)} times, and not once. "
                 f"Bring the bug \"{bug.name}\" up to date.")
    return text.replace(bug.right, bug.wrong)


def with_output(command: list[str], output: Path) -> list[str]:
    position = command.index("-o") + 1
    return [*command[:position], str(output), *command[position + 1:]]


def build_with(bug: Bug, build: Path, folder: Path) -> Path:
    source, code, program = folder / "planted.c", folder / "planted.o", folder / "simulate"
    source.write_text(mutated(bug))
    entry = next(entry for entry in json.loads((build / "compile_commands.json").read_text())
                 if Path(entry["file"]).resolve() == SOURCES / bug.file)
    compile_it = [str(source) if word == entry["file"] else word
                  for word in shlex.split(entry["command"])]
    subprocess.run([*with_output(compile_it, code), "-w"], cwd=build, check=True)
    steps = subprocess.check_output(["ninja", "-t", "commands", "simulate"], cwd=build, text=True)
    link = shlex.split(steps.splitlines()[-1].removeprefix(": && ").removesuffix(" && :"))
    # Before the libraries, so that the real file's code is never taken from them.
    link.insert(link.index("-o"), str(code))
    subprocess.run(with_output(link, program), cwd=build, check=True)
    return program


def simulate(program: Path, *flags: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([program, *flags], stdout=subprocess.PIPE, text=True)


def is_caught(bug: Bug, build: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        output = simulate(build_with(bug, build, Path(folder)), "--seeds", str(SEEDS)).stdout
    failure = re.match(r"seed (\d+) fails: (invariant [^:]*)", output)
    if not failure:
        print(f"MISSED  {bug.name}: {output.splitlines()[-1]}", flush=True)
        return False
    seed, invariant = failure.groups()
    if simulate(build / "tests/simulate", "--first-seed", seed).returncode != 0:
        sys.exit(f"Seed {seed} fails with no bug planted.")
    print(f"seed {seed:>3}  {bug.name}: {invariant}", flush=True)
    return True


def main(build: str = "build", word: str = "") -> None:
    bugs = [bug for bug in BUGS
            if (bug.is_quick if word == "--quick" else word in bug.name or word in bug.file)]
    for bug in bugs:
        mutated(bug)
    subprocess.run(["ninja", "simulate"], cwd=build, check=True, stdout=subprocess.DEVNULL)
    caught = sum(is_caught(bug, Path(build).resolve()) for bug in bugs)
    print(f"{caught} of {len(bugs)} planted bugs are caught")
    sys.exit(not bugs or caught < len(bugs))


if __name__ == "__main__":
    main(*sys.argv[1:])
