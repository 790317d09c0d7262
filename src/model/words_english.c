#include "model/words.h"

const Phrase english[] = {
    {"block.no_prices", "no prices apply to this tenant; load some, then close again"},
    {"block.missing_price",
     "{meter} on {sku} has no price in force at {time}; load one, then close again"},
    {"block.too_large", "its amount is too large to store; check its prices and usage"},

    {"store.created", "made the store: currency {currency}, zone {timezone}"},
    {"tenant.created", "made tenant {tenant}"},
    {"tenant.changed", "changed {field} of tenant {tenant} from \"{before}\" to \"{after}\""},
    {"price.added", "priced {meter} on {sku} at {price} for {tenant} from {from}"},
    {"node.added", "added node {node} with key {key}"},
    {"access_token.created", "made access token {id} with role {role} for {tenant}"},
    {"import.stored", "imported {file}: {new} new, {changed} changed"},
    {"lease.amended", "amended job {id} from {before} to {after}"},
    {"request.conflict",
     "{count} requests of {file} were known with other content, which stands; the first is {id}"},
    {"document.issued", "issued {number} to {tenant} for {period}: {total}"},

    {"batch.malformed", "refused a malformed batch: {detail} ({count} so far)"},
    {"batch.unknown_node",
     "refused a batch from {node}, an unknown node or key ({count} so far, from all such)"},
    {"batch.bad_signature",
     "refused a batch in the name of {node}: bad signature ({count} so far)"},
    {"batch.altered", "refused batch {sequence} of {node}: altered after signing ({count} so far)"},
    {"batch.invalid", "refused batch {sequence} of {node}: {detail} ({count} so far)"},
    {"batch.simulation_mismatch", "refused batch {sequence} of {node}: {detail} ({count} so far)"},
    {"batch.replay", "dropped batch {sequence} of {node}, already stored ({count} so far)"},
    {"batch.sequence_reused", "refused batch {sequence} of {node}: that number is stored with "
                              "other content ({count} so far)"},
    {0},
};
