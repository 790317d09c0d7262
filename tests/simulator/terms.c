#include "terms.h"

#include "check_usage.h"
#include "guarded_loads.h"
#include "invoicing/documents/adjustments_flow.h"
#include "loads.h"
#include "model/name.h"
#include "servers.h"

#define NANOS INT64_C(1000000000)

/* Round prices make amounts that fall on half a cent, and lines that two prices share. */
static int64_t roll_nanos(void)
{
    return one_in(2) ? roll(8) * 5000 * NANOS : roll_between(1, 900 * NANOS);
}

static ShortText date_text(PriceDate date)
{
    return date.month        ? period_text(date.month)
           : date.instant_ms ? time_text(date.instant_ms)
                             : (ShortText){""};
}

static void load_rate(Rate rate)
{
    g_autofree char *scope =
        g_strjoin(",", meter_names[rate.meter], rate.sku == ANY ? "*" : sku_names[rate.sku],
                  rate.tenant == ANY ? "" : owner_names[rate.tenant],
                  rate.plan == ANY ? "" : plan_names[rate.plan], qos_text(rate.labels),
                  state_text(rate.labels), NULL);
    g_autoptr(GString) text =
        g_string_new("meter,sku,tenant,plan,qos,label.state,from,until,price,above,tier_mode\n");
    for (int tier = 0; tier <= (rate.above_units > 0); tier++) {
        g_string_append_printf(text, "%s,%s,%s,", scope, date_text(rate.from).text,
                               date_text(rate.until).text);
        if (rate.is_end)
            g_string_append(text, "end,,\n");
        else
            g_string_append_printf(
                text, "%s,%" PRId64 ",%s\n",
                decimal_format(tier == 0 ? rate.nanos : rate.above_nanos, NANOS, 0).text,
                tier * rate.above_units, rate.is_volume ? "volume" : "graduated");
    }
    g_autofree char *key = g_strdup_printf("%s %" PRId64, scope, rate.from.instant_ms);
    load_row((Load){&price_files, .rate = rate}, key, text->str);
}

/* Often the start of a month, for each tenant or in the store's zone. */
static PriceDate roll_date(void)
{
    if (!one_in(4))
        return (PriceDate){one_in(3) ? world.now_ms + roll_between(0, 2 * MINUTE_MS)
                                     : roll_past_ms()};
    int month = 2 + roll(2);
    return (PriceDate){date_to_wall_ms(month_first_day(world.model.first_month + month)),
                       one_in(3) ? 0 : month};
}

/* The price for everyone and any SKU stays, so that most months can be invoiced. */
static bool may_end(const Rate *rate)
{
    return rate->sku != ANY || rate->tenant != ANY || rate->plan != ANY || rate->labels;
}

void end_price(void)
{
    const Rate *ended = &g_array_index(world.model.rates, Rate, roll((int)world.model.rates->len));
    Rate end = {ended->meter,  ended->sku,  ended->tenant, ended->plan,
                ended->labels, roll_date(), .is_end = true};
    if (ended->is_end || !may_end(ended) || end.from.instant_ms < ended->from.instant_ms)
        return;
    load_rate(end);
    count_occurrence(PRICE_ENDED);
}

static bool reaches_invoice(const Rate *rate)
{
    for (int tenant = 0; tenant < TENANTS; tenant++)
        for (int month = 0; month < MONTHS; month++)
            if ((rate->tenant == ANY || rate->tenant == tenant) &&
                world.model.customers[tenant].months[month].state == MONTH_INVOICED &&
                rate->from.instant_ms < world.model.customers[tenant].months[month].range.to_ms)
                return true;
    return false;
}

void change_price(void)
{
    Rate rate = {
        PICK(MeterNumber, GPU_TIME, GPU_TIME, MEMORY, INPUT_TOKENS, OUTPUT_TOKENS, CPU_TIME)};
    rate.sku = one_in(5) || rate.meter == CPU_TIME ? ANY
               : rate.meter <= MEMORY              ? roll(NODES)
                                                   : LLAMA;
    rate.tenant = one_in(4) ? roll(TENANTS) : ANY;
    rate.plan = rate.tenant == ANY && one_in(4) ? roll(PLANS) : ANY;
    rate.labels = one_in(2) ? 0 : roll_labels();
    rate.from = one_in(8) ? (PriceDate){0} : roll_date();
    PriceDate until = roll_date();
    if (one_in(2) && until.instant_ms > rate.from.instant_ms &&
        (may_end(&rate) || rate.from.instant_ms))
        rate.until = until;
    rate.nanos = roll_nanos();
    if (one_in(3)) {
        rate.above_units = PICK(int64_t, 1, 3, 100);
        rate.above_nanos = roll_nanos();
        rate.is_volume = one_in(3);
    }
    load_rate(rate);
    count_occurrence(PRICE_CHANGED);
    world.result->counts[PRICE_HAS_LABELS] += rate.labels != 0;
    world.result->counts[PRICE_BACK_DATED] += reaches_invoice(&rate);
}

void slip_decimal(void)
{
    Rate rate = g_array_index(world.model.rates, Rate,
                              PICK(MeterNumber, GPU_TIME, GPU_TIME, OUTPUT_TOKENS));
    if (!guard_can_be_checked())
        return;
    rate.nanos = one_in(2) ? rate.nanos * 10 : rate.nanos / 10;
    load_rate(rate);
}

void change_contract(void)
{
    ModelContract contract = {roll(TENANTS)};
    contract.from_month = PICK(int, 0, 1, 1, 2, 2, 3);
    contract.plan = roll(PLANS);
    contract.plan = has_price_of_plan(contract.plan, 0) ? contract.plan : ANY;
    contract.discount_millionths = PICK(int64_t, 0, 100000, 125000, 333333, 500000);
    contract.commitment = one_in(2) ? 0 : roll_amount();
    g_autofree char *text = g_strdup_printf(
        "tenant,from,plan,discount,commitment\n%s,%s,%s,0.%06" PRId64 ",%s\n",
        owner_names[contract.tenant], period_text(contract.from_month).text,
        contract.plan == ANY ? "" : plan_names[contract.plan], contract.discount_millionths,
        decimal_format(contract.commitment, NANOS / world.model.nanos_per_minor_unit, 0).text);
    g_autofree char *key = g_strdup_printf("%d %d", contract.tenant, contract.from_month);
    load_row((Load){&contract_files, .contract = contract}, key, text);
    count_occurrence(CONTRACT_LOADED);
}

static void load_tenant(int tenant)
{
    const Customer *customer = &world.model.customers[tenant];
    const char *zone = PICK(const char *, "UTC", "Asia/Shanghai", "America/New_York",
                            "Asia/Kathmandu", "Pacific/Kiritimati", "Europe/Berlin");
    int64_t tax_millionths = PICK(int64_t, 0, 60000, 88750, 250000);
    bool is_prepaid = one_in(3);
    LabelSet labels = PICK(LabelSet, 0, 0, QOS_HIGH, QOS_LOW);
    g_autofree char *text = g_strdup_printf(
        "tenant,timezone,tax_rate,prepaid,label.qos\n%s,%s,0.%06" PRId64 ",%s,%s\n",
        owner_names[tenant], zone, tax_millionths, is_prepaid ? "yes" : "no", qos_text(labels));
    bool is_new = !customer->zone;
    TenantChange change = {tenant,
                           is_new || !g_str_equal(zone, g_time_zone_get_identifier(customer->zone))
                               ? g_time_zone_new_identifier(zone)
                               : NULL,
                           is_new || tax_millionths != customer->tax_millionths ? tax_millionths
                                                                                : ANY,
                           is_new || is_prepaid != customer->is_prepaid ? is_prepaid : ANY,
                           is_new || labels != customer->labels ? labels : ANY};
    bool is_repeat = !change.zone && change.tax_millionths == ANY && change.is_prepaid == ANY &&
                     change.labels == ANY;
    remember_load((Load){&tenant_files, .tenant = change},
                  load_file(&tenant_files, text, is_repeat));
}

void change_tenant(void)
{
    load_tenant(roll(TENANTS));
    count_occurrence(TENANT_CHANGED);
}

void terms_begin(void)
{
    loads_begin();
    for (int tenant = 0; tenant < TENANTS; tenant++)
        load_tenant(tenant);
    for (MeterNumber meter = 0; meter < UNKNOWN_REQUESTS; meter++) {
        int sku = meter == GPU_TIME && one_in(3) ? 0 : ANY;
        if (meter != CPU_TIME || one_in(2))
            load_rate((Rate){meter, sku, ANY, ANY, .nanos = roll_nanos()});
    }
    changes_keep_all();
}

void terms_fill_in_prices(void)
{
    if (g_array_index(world.model.rates, Rate, GPU_TIME).sku != ANY)
        load_rate((Rate){GPU_TIME, ANY, ANY, ANY, .nanos = roll_nanos()});
}

static const char *name_in_file(int owner)
{
    return owner == NOBODY ? UNATTRIBUTED : owner_names[owner];
}

/* All goes to one payer, or is split among two or three tenants. */
static Shares roll_shares(void)
{
    int first = roll(TENANTS);
    if (one_in(2))
        return shares_of_one(one_in(8) ? NOBODY : first);
    Shares shares = shares_of_one(first);
    for (int other = 1 + roll(TENANTS - 1); other > 0; other--) {
        int millionths = PICK(int, 1, 100000, 333333, 400000);
        shares.millionths[(first + other) % TENANTS] = millionths;
        shares.millionths[first] -= millionths;
    }
    count_occurrence(OWNER_SPLIT);
    return shares;
}

void map_owner(void)
{
    Mapping mapping = {roll(TENANTS + 1)};
    const GArray *known = world.model.mappings;
    mapping.shares = roll_shares();
    mapping.from_ms = roll_past_ms() + (one_in(4) ? 20 * DAY_MS : 0);
    if (known->len > 0 && one_in(3)) {
        const Mapping *replaced = &g_array_index(known, Mapping, roll((int)known->len));
        mapping = (Mapping){replaced->owner, mapping.shares, replaced->from_ms};
    }
    g_autoptr(GString) text = g_string_new("owner,tenant,share,from\n");
    for (int tenant = 0; tenant <= NOBODY; tenant++)
        if (mapping.shares.millionths[tenant] > 0)
            g_string_append_printf(text, "%s,%s,%s%%,%s\n", name_in_file(mapping.owner),
                                   name_in_file(tenant),
                                   decimal_format(mapping.shares.millionths[tenant], 10000, 0).text,
                                   time_text(mapping.from_ms).text);
    g_autofree char *key = g_strdup_printf("%d %" PRId64, mapping.owner, mapping.from_ms);
    load_row((Load){&owner_files, .mapping = mapping}, key, text->str);
    count_occurrence(OWNER_MAPPED);
    check_usage_at_times(ORDER_DOES_NOT_MATTER);
}

void adjust_month(void)
{
    int tenant = roll(TENANTS), month = 1 + roll(2);
    Month number = world.model.first_month + month;
    ShortText period = month_format(number);
    g_autofree char *id = g_strdup_printf("adjustment-%d", roll(INT_MAX));
    Adjustment adjustment = {id, owner_names[tenant], period.text, 1 + roll(5000), "a fee"};
    trace("%s of %s is adjusted by %" PRId64, period.text, adjustment.tenant, adjustment.amount);
    bool is_stored = false;
    for (int call = 0; call < 2; call++) {
        Attempt attempt = {0};
        attempt_begin(&attempt, 1);
        is_stored |= attempt_end(
            &attempt, adjustment_add(attempt.context, &adjustment, number, &attempt.error));
    }
    world.model.customers[tenant].months[month].adjusted += is_stored ? adjustment.amount : 0;
    world.result->counts[MONTH_ADJUSTED] += is_stored;
}
