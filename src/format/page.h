/* One page of a list: which of the list's rows it shows, and in what order.
 *
 * A list declares its key columns, and offers its rows in the order of those columns. A page
 * takes the rows that match its conditions until it reaches its limit. Its cursor names its last
 * row, and the next page takes only later rows.
 *
 * For example, with the tenants a, c and e and a limit of 2, the first page has a and c, and its
 * cursor is ["c"]. If b is added meanwhile, the second page still has only e. Paging by position
 * would have sent c twice. Only a list with no key columns is paged by position.
 *
 * A page that is sorted or counted must be offered every row, so it lets no list seek or stop
 * early. A sorted page keeps copies of its best rows so far, and gives them out at the end. */
#pragma once

#include "format/cell.h"

typedef struct Page Page;

/* A zeroed one asks for every row, in key order. */
typedef struct {
    const char *sort;              /* such as "-due,name" */
    const char *const *conditions; /* such as "status=held"; ends with NULL */
    const char *cursor;
    int64_t limit;
    bool descends;       /* the list offers its first key column in reverse */
    bool counts;         /* page_matching_count() will be asked */
    const void *request; /* goes to each column's `applies` */
} PageChoice;

typedef void (*RowSink)(const Cell *cells, void *data);

/* The page's rows go to `sink`, in their final order. */
MUST_USE Page *page_new(const Column *columns, PageChoice choice, RowSink sink, void *data,
                        GError **error);
void page_free(Page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_free)

/* Offer every row, in key order. False once the page needs no more. */
bool page_offer(Page *page, const Cell *cells);

/* Call it once, after the last row. */
void page_end(Page *page);

bool page_is_sorted(const Page *page);
bool page_matches(const Page *page, const Cell *cells);

/* Takes a row whose slow columns are empty. True if the page will not show it, and has counted it
 * as offered. Otherwise offer the whole row. */
bool page_passes_over(Page *page, const Cell *cells);

/* The cursor's value of a key column, counted from 0, so that a query can seek to it. The cell has
 * no value if the list must start from its beginning. */
Cell page_resumes_at(const Page *page, size_t key);

/* The cursor of the next page. NULL if there is none, or while the page still needs rows. */
const char *page_next_cursor(const Page *page);

/* How many rows match the conditions, on all pages together. */
int64_t page_matching_count(const Page *page);
