/* The values of a proof, as JSON. Integers are strings, which no reader rounds. A value that is
 * read borrows the JSON's text. Reading fails if a member is missing or past the store's limits. */
#pragma once

#include <jansson.h>

#include "accounts/pricing/contract.h"
#include "accounts/pricing/tariff.h"
#include "model/document.h"

enum {
    PROOF_VERSION_FIRST = 1,
    PROOF_VERSION_WITH_ENDS = 2,      /* a price may have until_ms */
    PROOF_VERSION_WITH_VARIANTS = 2,  /* the heading may have variants */
    PROOF_VERSION_WITH_PARTS = 2,     /* of token counts, and batches of version 2 */
    PROOF_VERSION_WITH_RESOURCES = 2, /* and with prices per month */
    PROOF_VERSION_WITH_SPLITS = 2,
    PROOF_VERSION_WITH_LABELS = 2,
    PROOF_VERSION_WITH_BILLING_START = 2,
    PROOF_VERSION_LATEST = 2,
};

json_t *proof_integer_to_json(Wide value);
MUST_USE bool proof_integer_from_json(const json_t *json, int64_t least, int64_t most,
                                      int64_t *value);

/* `lines` is an array of Line. */
json_t *proof_document_to_json(const Document *document, const GArray *lines);
MUST_USE bool proof_document_from_json(const json_t *json, Document *document, GArray *lines);

json_t *proof_price_to_json(const Price *price);
MUST_USE bool proof_price_from_json(const json_t *json, int64_t version, Price *price);

/* Reads an object's member `labels`, which may be missing. */
MUST_USE bool proof_labels_from_json(const json_t *object, const char **labels);

json_t *proof_contract_to_json(const Contract *contract);
MUST_USE bool proof_contract_from_json(const json_t *json, Contract *contract);

json_t *proof_refund_to_json(const Refund *refund);
MUST_USE bool proof_refund_from_json(const json_t *json, Refund *refund);

json_t *proof_alias_to_json(const Alias *alias);
MUST_USE bool proof_alias_from_json(const json_t *json, Alias *alias);

json_t *proof_adjustment_to_json(const Adjustment *adjustment);
MUST_USE bool proof_adjustment_from_json(const json_t *json, Adjustment *adjustment);

/* A part of a split, with no tenant's name. Reading takes NULL for the whole. */
json_t *proof_part_to_json(const SplitPart *part);
MUST_USE bool proof_part_from_json(const json_t *json, const SplitPart **part);

json_t *proof_use_to_json(const Use *use);
MUST_USE bool proof_use_from_json(const json_t *json, Use *use);
