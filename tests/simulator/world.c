#include "world.h"

#include <sodium.h>
#include <stdio.h>
#include <unistd.h>

World world;

static const char *const invariant_names[] = {
    "a flow failed by itself",
    "invariant 1, acknowledged means stored",
    "invariant 2, once only",
    "invariant 3, evidence is the truth",
    "invariant 4, order does not matter",
    "invariant 5, GPUs are conserved",
    "invariant 6, unknown is not zero",
    "invariant 7, money is exact",
    "invariant 8, history is never rewritten",
    "invariant 9, the store is the only shared state",
    "invariant 10, every input can be taken back",
};

static const char *generator_name(void)
{
    return "seeded";
}

static void generate(void *const bytes, const size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)g_random_int();
}

void world_begin(Plan plan, Result *result)
{
    static randombytes_implementation generator = {generator_name, g_random_int, .buf = generate};
    randombytes_set_implementation(&generator);
    if (sodium_init() < 0)
        g_error("libsodium does not start");
    g_random_set_seed(~plan.seed);
    world = (World){plan,
                    result,
                    g_rand_new_with_seed(plan.seed),
                    g_checksum_new(G_CHECKSUM_SHA256),
                    .edges = NEW_ARRAY(int64_t),
                    .model = {NEW_ARRAY(Observation), NEW_ARRAY(Lease), NEW_ARRAY(Request),
                              NEW_ARRAY(Mapping), NEW_ARRAY(Rate), NEW_ARRAY(ModelContract)}};
}

void world_end(void)
{
    g_checksum_get_digest(world.digest, world.result->digest,
                          &(gsize){sizeof world.result->digest});
    world.result->has_passed = true;
}

int roll(int count)
{
    return g_rand_int_range(world.dice, 0, count);
}

int64_t roll_between(int64_t least, int64_t most)
{
    uint64_t high = g_rand_int(world.dice), low = g_rand_int(world.dice);
    return least + (int64_t)((high << 32 | low) % (uint64_t)(MAX(most, least) - least + 1));
}

int64_t roll_past_ms(void)
{
    int count = 0;
    FOR_EACH(int64_t, edge_ms, world.edges)
        count += *edge_ms < world.now_ms;
    if (count == 0 || one_in(5))
        return roll_between(world.start_ms, world.now_ms);
    int64_t instant_ms = g_array_index(world.edges, int64_t, roll(count));
    instant_ms += one_in(3) ? 0 : roll_between(-3 * MINUTE_MS, 3 * MINUTE_MS);
    return MIN(instant_ms, world.now_ms);
}

int64_t roll_amount(void)
{
    return roll_between(1, PICK(int64_t, 100, 10000, 1000000, 100000000, 10000000000));
}

LabelSet roll_labels(void)
{
    LabelSet qos = PICK(LabelSet, 0, QOS_HIGH, QOS_HIGH, QOS_LOW);
    return one_in(4) ? qos | STATE_FAILED : qos;
}

bool is_usage_unsure(void)
{
    bool waits = false;
    FOR_EACH(Observation, observation, world.model.observations)
        waits |= observation->waits;
    FOR_EACH(Request, request, world.model.requests)
        waits |= request->waits;
    return waits && world.is_unsure_what_waits;
}

#define WINDOW_MS (5 * MINUTE_MS)

static bool cuts_window_of(const Request *request, int64_t cut_ms)
{
    return cut_ms % WINDOW_MS != 0 && cut_ms / WINDOW_MS == request->time_ms / WINDOW_MS;
}

static bool is_near_a_cut(const Request *request)
{
    bool is_near = false;
    FOR_EACH(Rate, rate, world.model.rates)
        is_near |= cuts_window_of(request, rate->from.instant_ms) ||
                   cuts_window_of(request, rate->until.instant_ms);
    for (int tenant = 0; tenant < TENANTS; tenant++) {
        const Customer *customer = &world.model.customers[tenant];
        for (int i = 0; i < customer->grant_count; i++)
            is_near |= cuts_window_of(request, customer->grants[i].expires_ms);
    }
    return is_near;
}

static bool is_in_a_later_month(const Request *request)
{
    for (int tenant = 0; tenant < TENANTS; tenant++)
        for (int month = 0; month < MONTHS; month++) {
            int64_t start_ms = model_month(&world.model, tenant, month).from_ms;
            if (server_now_ms() < start_ms && start_ms <= request->time_ms)
                return true;
        }
    return false;
}

bool is_balance_unsure(void)
{
    FOR_EACH(Request, request, world.model.requests)
        if ((request->waits && is_near_a_cut(request)) ||
            (request->time_ms > server_now_ms() && is_in_a_later_month(request)))
            return true;
    return is_usage_unsure();
}

ShortText period_text(int month)
{
    return month_format(world.model.first_month + month);
}

int month_number(const char *period)
{
    Month number = 0;
    must(month_parse, period, &number);
    int month = number - world.model.first_month;
    g_assert(month >= 0 && month < MONTHS);
    return month;
}

ShortText time_text(int64_t instant_ms)
{
    ShortText text = {"never"};
    struct tm parts;
    if (instant_ms != NEVER_MS && gmtime_r(&(time_t){instant_ms / SECOND_MS}, &parts))
        g_snprintf(text.text + strftime(text.text, sizeof text.text, "%FT%T", &parts), 6, ".%03dZ",
                   (int)(instant_ms % SECOND_MS));
    return text;
}

void trace(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_checksum_update(world.digest, (const guchar *)&world.now_ms, sizeof world.now_ms);
    g_checksum_update(world.digest, (const guchar *)line, -1);
    if (world.plan.shows_trace)
        printf("%s  %s\n", time_text(world.now_ms).text, line);
}

void broken(Invariant invariant, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_snprintf(world.result->complaint, sizeof world.result->complaint, "%s: at %s, %s",
               invariant_names[invariant], time_text(world.now_ms).text, detail);
    _exit(1);
}

int number_in(const char *name, const char *const *table, int count)
{
    while (count > 0 && !g_str_equal(table[count - 1], name))
        count--;
    return count - 1;
}
