/* The reports of reconciliations, and the queue of what a person should review. */
#pragma once

#include "model/report.h"
#include "store/store.h"

/* `rows` is an array of Comparison. */
void store_add_report(Store *store, const Report *report, const GArray *rows);

/* An array of Report in order of round, from this one on. */
GArray *store_list_reports(Store *store, int64_t first_round);
GArray *store_list_comparisons(Store *store, int64_t round);

typedef struct {
    int64_t id;
    int64_t raised_ms;
    const char *code, *arguments; /* a message of the catalogue */
    int64_t closed_ms;            /* 0 while it is open */
    const char *note;
} Review;

void store_put_review(Store *store, const Review *review);
bool store_get_review(Store *store, int64_t id, Review *review);
bool store_has_open_review(Store *store, const char *code, const char *arguments);

/* An array of Review in order of id. */
GArray *store_list_reviews(Store *store);
