/* Sorting, filtering and paging, on a list of five rows. */
#include "format/page.h"
#include "support.h"

static bool never(const void *request G_GNUC_UNUSED)
{
    return false;
}

static const Column columns[] = {
    {"id", .key_rank = 1},
    {"name", .is_slow = true},
    {"due", COLUMN_MONEY},
    {"used", COLUMN_QUANTITY},
    {"time", COLUMN_TIME},
    {"level", .choices = (const char *const[]){"low", "medium", "high", NULL}},
    {"secret", .applies = never},
    {0},
};

static void append_id(const Cell *cells, void *ids)
{
    g_string_append(ids, cells[0].text);
}

/* Returns how many rows the page asked for. */
static int offer_rows(Page *page)
{
    const Currency dollar = {"USD", 2}, yen = {"JPY", 0};
    const Zone *utc = zone_utc(), *shanghai = zone_find("Asia/Shanghai", NULL);
    const Meter *gpu = &meter_gpu_time, *tokens = &token_meters[TOKENS_INPUT];
    const Cell rows[][G_N_ELEMENTS(columns) - 1] = {
        {TEXT_CELL("a"), TEXT_CELL("beta"), MONEY_CELL(1000, &dollar), QUANTITY_CELL(2500000, gpu),
         TIME_CELL(at("2026-03-01T20:00:00Z"), utc), TEXT_CELL("high")},
        {TEXT_CELL("b"), TEXT_CELL("Émile"), MONEY_CELL(950, &dollar), QUANTITY_CELL(3, tokens),
         TIME_CELL(at("2026-03-01T19:00:00Z"), shanghai), TEXT_CELL("low")},
        {TEXT_CELL("c"), TEXT_CELL(""), NO_CELL, QUANTITY_CELL((Wide)INT64_MAX * 4, tokens),
         NO_CELL, TEXT_CELL("medium")},
        {TEXT_CELL("d"), TEXT_CELL("Gamma"), MONEY_CELL(-530, &dollar), QUANTITY_CELL(2, tokens),
         TIME_CELL(at("2026-02-28T23:59:59Z"), utc), TEXT_CELL("high")},
        {TEXT_CELL("e"), TEXT_CELL("Alpha"), MONEY_CELL(10, &yen), NO_CELL,
         TIME_CELL(at("2026-03-01T00:00:00Z"), utc), NO_CELL},
    };
    int count = 0;
    for (; count < 5 && !page_next_cursor(page); count++) {
        Cell brief[G_N_ELEMENTS(rows[0])];
        memcpy(brief, rows[count], sizeof brief);
        brief[1] = NO_CELL;
        if (!page_passes_over(page, brief))
            page_offer(page, rows[count]);
    }
    page_end(page);
    return count;
}

/* The ids of all pages in turn. The caller frees them. */
static char *read_all_pages(PageChoice choice)
{
    GString *ids = g_string_new(NULL);
    g_autofree char *cursor = NULL;
    do {
        choice.cursor = cursor;
        g_autoptr(Page) page = page_new(columns, choice, append_id, ids, NULL);
        assert_non_null(page);
        offer_rows(page);
        g_free(cursor);
        cursor = g_strdup(page_next_cursor(page));
    } while (cursor);
    return g_string_free(ids, false);
}

TEST(rows_are_sorted_and_filtered_by_type_whatever_the_size_of_the_pages)
{
    static const struct {
        const char *sort, *conditions[4], *ids;
    } cases[] = {
        {NULL, {NULL}, "abcde"},
        {"due", {NULL}, "dbaec"},
        {"-due", {NULL}, "aebdc"},
        {"-due, name", {NULL}, "eabdc"},
        {"name", {NULL}, "eadbc"},
        {"used", {NULL}, "dabce"},
        {"-used", {NULL}, "cbade"},
        {"time", {NULL}, "debac"},
        {"-LEVEL,-id", {NULL}, "dacbe"},
        {NULL, {"due=10"}, "ae"},
        {NULL, {"due > 9.5"}, "ae"},
        {NULL, {"due>=9.50", "due<9.501"}, "b"},
        {NULL, {"due<=-5.3"}, "d"},
        {NULL, {"due="}, "c"},
        {NULL, {"due!="}, "abde"},
        {NULL, {"due!=10"}, "bcd"},
        {NULL, {"used=2.5"}, "a"},
        {NULL, {"name=alpha"}, ""},
        {NULL, {"name~éMI"}, "b"},
        {NULL, {"level>=medium"}, "acd"},
        {"-id", {"level=low", "due>0", "level=high"}, "ba"},
        {NULL, {"time=2026-03-01"}, "ae"},
        {NULL, {"time>2026-03-01"}, "b"},
        {NULL, {"time<=2026-03-01"}, "ade"},
        {NULL, {"time>=2026-03-01T21:00+01:00"}, "a"},
        {NULL, {"time<2026-03-01 20:00"}, "de"},
    };
    FOR_EACH(each, cases) {
        for (int limit = 0; limit <= 5; limit++) {
            g_autofree char *ids =
                read_all_pages((PageChoice){each->sort, each->conditions, .limit = limit});
            assert_case(each->conditions[0] ? each->conditions[0] : each->ids, ids, each->ids);
        }
    }
}

TEST(only_a_page_that_is_sorted_or_counted_needs_every_row)
{
    g_autoptr(GString) ids = g_string_new(NULL);
    PageChoice choice = {.conditions = (const char *const[]){"id!=b", NULL}, .limit = 1};
    g_autoptr(Page) first = page_new(columns, choice, append_id, ids, NULL);
    assert_int_equal(offer_rows(first), 3);
    choice.cursor = page_next_cursor(first);
    g_autoptr(Page) second = page_new(columns, choice, append_id, ids, NULL);
    assert_string_equal(page_resumes_at(second, 0).text, "a");

    choice.counts = true;
    g_autoptr(Page) counted = page_new(columns, choice, append_id, ids, NULL);
    assert_null(page_resumes_at(counted, 0).text);
    assert_int_equal(offer_rows(counted), 5);
    assert_int_equal(page_matching_count(counted), 4);
    assert_string_equal(ids->str, "ac");
}

TEST(a_wrong_sort_condition_or_cursor_is_refused)
{
    g_autoptr(GString) ids = g_string_new(NULL);
    g_autoptr(Page) by_due =
        page_new(columns, (PageChoice){"due", .limit = 1}, append_id, ids, NULL);
    offer_rows(by_due);
    const char *cursor = page_next_cursor(by_due);
    const struct {
        const char *sort, *condition, *cursor, *message;
    } cases[] = {
        {"secret", .message = "*no column \"secret\"; its columns are id, *, level"},
        {"due,", .message = "*no column \"\"*"},
        {"id,name,due,used,time", .message = "*at most 4 columns"},
        {NULL, "secret=1", .message = "*no column \"secret\"*"},
        {NULL, "due", .message = "\"due\" is not a condition*"},
        {NULL, "name~\xff", .message = "*is not a condition*"},
        {NULL, "due>", .message = "*only = and != take an empty value"},
        {NULL, "due>1,000", .message = "in \"due>1,000\", \"1,000\" is not a number*"},
        {NULL, "due>--1", .message = "*\"--1\"*"},
        {NULL, "time>soon", .message = "in \"time>soon\", \"soon\" *"},
        {NULL, "level=grave", .message = "*is not one of low, medium, high"},
        {"-due", NULL, cursor, "*is not a cursor of this list*"},
        {NULL, NULL, cursor, "*is not a cursor of this list*"},
        {"due", NULL, "WyJhIl0=", "*is not a cursor of this list*"},
    };
    FOR_EACH(each, cases) {
        PageChoice choice = {each->sort, (const char *const[]){each->condition, NULL},
                             each->cursor};
        assert_fails(ERROR_USAGE, each->message, page_new, columns, choice, append_id, ids);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_sorted_and_filtered_by_type_whatever_the_size_of_the_pages),
        cmocka_unit_test(only_a_page_that_is_sorted_or_counted_needs_every_row),
        cmocka_unit_test(a_wrong_sort_condition_or_cursor_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
