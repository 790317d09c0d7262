#include "format/column_names.h"

#include "format/column_units.h"

#define IN(kind) (1U << TABLE_##kind)
#define USAGE (IN(JOBS) | IN(TOKENS))
#define TERMS (IN(PRICES) | IN(CONTRACTS) | IN(OWNERS))

/* The one table of headings: a column, the kinds of file that have it, and its synonyms. A heading
 * is a synonym only if it can mean nothing else in those files. */
// clang-format off
static const struct {
    const char *column;
    unsigned kinds;
    const char *synonyms; /* between spaces */
} headings[] = {
    {"tenant", USAGE | TERMS | IN(TENANTS),
     "tenant_id customer customer_id client client_id 租户 租户id 租户编号 客户 客户id 客户编号"},
    {"tenant", USAGE | IN(PRICES) | IN(CONTRACTS) | IN(TENANTS), "account account_id 账户 账号"},
    {"from", TERMS | IN(COSTS),
     "start start_date start_time since valid_from effective_from effective_date"
     " 生效时间 生效日期 开始时间 开始日期 起始时间 起始日期"},
    {"cluster", IN(JOBS) | IN(OWNERS), "cluster_name 集群 集群名称"},
    {"class", IN(JOBS) | IN(PRICES), "price_class 类别 价格类别"},
    {"plan", IN(PRICES) | IN(CONTRACTS), "price_plan 方案 套餐"},
    {"currency", IN(PRICES), "币种 货币"},

    {"id", USAGE, "编号"},
    {"id", IN(JOBS), "job_id session_id 作业id 作业编号 作业号 任务id 任务编号"},
    {"gpu_model", IN(JOBS), "gpu_type sku gpu型号 gpu类型 显卡型号 卡型 型号"},
    {"gpus", IN(JOBS), "gpu_count num_gpus gpu数 gpu数量 gpu卡数 卡数 显卡数量"},
    {"start", IN(JOBS), "start_time started_at 开始 开始时间 起始时间"},
    {"end", IN(JOBS), "end_time ended_at finish_time 结束 结束时间"},
    {"cpus", IN(JOBS), "cpu_count num_cpus cpu_cores vcpus cpu核数 cpu数"},
    {"ram_gib", IN(JOBS), "内存gib"},
    {"storage_gib", IN(JOBS), "disk_gib 存储gib"},
    {"card_ids", IN(JOBS), "gpu_ids gpu_uuids 卡号"},
    {"nodes", IN(JOBS), "node_list 节点 节点列表"},

    {"id", IN(TOKENS), "request_id 请求id 请求编号"},
    {"model", IN(TOKENS) | IN(ALIASES), "model_name 模型 模型名称"},
    {"time", IN(TOKENS), "timestamp created_at request_time 时间 请求时间 调用时间"},
    {"input_tokens", IN(TOKENS), "prompt_tokens 输入token 输入tokens 输入token数"},
    {"output_tokens", IN(TOKENS), "completion_tokens 输出token 输出tokens 输出token数"},
    {"cache_read_tokens", IN(TOKENS), "cache_read_input_tokens 缓存读取token 缓存读取tokens 缓存读取token数"},
    {"cache_write_tokens", IN(TOKENS), "cache_creation_input_tokens 缓存写入token 缓存写入tokens 缓存写入token数"},
    {"api_key", IN(TOKENS), "api_key_id api密钥"},

    {"meter", IN(PRICES), "metric 计量项 计费项"},
    {"sku", IN(PRICES) | IN(ALIASES) | IN(COSTS), "规格"},
    {"sku", IN(PRICES) | IN(COSTS), "model gpu_model gpu_type 型号 gpu型号 显卡型号 卡型 模型"},
    {"price", IN(PRICES), "unit_price rate 单价 价格"},
    {"cost", IN(COSTS), "unit_cost hourly_cost cost_per_hour cost_per_gpu_hour 成本 单位成本"},
    {"per", IN(PRICES), "unit 单位 计价单位 计费单位"},
    {"until", IN(PRICES), "失效时间"},
    {"above", IN(PRICES), "阶梯起点"},
    {"tier_mode", IN(PRICES), "阶梯方式"},
    {"minimum_seconds", IN(PRICES), "最低秒数"},
    {"increment_seconds", IN(PRICES), "步长秒数"},

    {"from", IN(CONTRACTS), "start_month 生效月份 起始月份"},
    {"discount", IN(CONTRACTS), "优惠比例 减免比例"},
    {"commitment", IN(CONTRACTS), "monthly_commitment minimum_spend 承诺消费 最低消费"},

    {"owner", IN(OWNERS), "account slurm_account namespace 归属方 所有者 命名空间"},
    {"share", IN(OWNERS), "分摊比例"},
    {"model", IN(ALIASES), "alias gpu_model 别名 型号 gpu型号"},

    {"name", IN(TENANTS), "tenant_name customer_name company 名称 租户名称 客户名称 公司名称"},
    {"email", IN(TENANTS), "email_address 邮箱 电子邮箱 电子邮件"},
    {"phone", IN(TENANTS), "phone_number telephone mobile 电话 联系电话 手机 手机号"},
    {"timezone", IN(TENANTS), "tz 时区"},
    {"tax_rate", IN(TENANTS), "vat_rate 税率"},
    {"daily_card_hours", IN(TENANTS), "daily_gpu_hours 每日卡时上限"},
    {"address", IN(TENANTS), "billing_address 地址"},
    {"tax_id", IN(TENANTS), "vat_id vat_number 税号 纳税人识别号"},
    {"language", IN(TENANTS), "语言"},
    {"payment_days", IN(TENANTS), "账期天数"},
    {"prepaid", IN(TENANTS), "预付费"},
    {"low_balance", IN(TENANTS), "余额预警"},
    {"monthly_budget", IN(TENANTS), "月度预算 月预算"},
    {"freeze_exempt", IN(TENANTS), "免冻结"},
    {"exposure_limit", IN(TENANTS), "风险限额"},
};

/* A header shows its kind if it has all the columns of `required`, and one of `any` if that is
 * given. A distinct kind requires so many that no other file has them by chance. */
static const struct {
    const char *noun, *command;
    const char *required[7], *any[8];
    bool is_distinct;
} kinds[TABLE_KINDS] = {
    [TABLE_JOBS] = {"a jobs file", "import jobs", {"id", "tenant", "gpus", "start", "end"}, {0}, true},
    [TABLE_TOKENS] = {"a tokens file", "import tokens", {"tenant", "input_tokens", "output_tokens"}, {0}, true},
    [TABLE_PRICES] = {"a price file", "prices load", {"meter", "sku", "price"}, {0}, true},
    [TABLE_CONTRACTS] = {"a contracts file", "contracts load", {"tenant", "from"}, {"plan", "discount", "commitment"}},
    [TABLE_OWNERS] = {"an owners file", "owners load", {"owner", "tenant"}},
    [TABLE_ALIASES] = {"an aliases file", "aliases load", {"model", "sku"}},
    [TABLE_COSTS] = {"a costs file", "gpu-costs load", {"sku", "cost"}},
    [TABLE_TENANTS] = {"a tenants file", "tenants load", {"tenant"},
                      {"name", "email", "timezone", "tax_rate", "prepaid", "monthly_budget", "daily_card_hours"}},
};
// clang-format on

char *column_key(const char *heading)
{
    char *key = text_narrow(heading), *end = key;
    for (const char *next = key; *next; next++)
        if (!strchr(" _-#", *next))
            *end++ = g_ascii_tolower(*next);
    *end = '\0';
    return key;
}

/* For each kind, the columns by key. */
static gpointer index_headings(gpointer unused G_GNUC_UNUSED)
{
    GHashTable **columns = g_new(GHashTable *, TABLE_KINDS);
    for (TableKind kind = 0; kind < TABLE_KINDS; kind++) {
        columns[kind] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (size_t i = 0; i < G_N_ELEMENTS(headings); i++) {
            if (!(headings[i].kinds & 1U << kind))
                continue;
            char *column = (char *)headings[i].column;
            g_hash_table_insert(columns[kind], column_key(column), column);
            g_auto(GStrv) synonyms = g_strsplit(headings[i].synonyms, " ", -1);
            for (char **synonym = synonyms; *synonym; synonym++) {
                bool is_new = g_hash_table_insert(columns[kind], column_key(*synonym), column);
                g_assert(is_new);
            }
        }
    }
    return columns;
}

const char *column_of_key(TableKind kind, const char *key)
{
    static GOnce once = G_ONCE_INIT;
    GHashTable *const *columns = g_once(&once, index_headings, NULL);
    const char *unit = column_unit_start(key);
    g_autofree char *name = unit ? g_strndup(key, (gsize)(unit - key)) : NULL;
    return g_hash_table_lookup(columns[kind], name ? name : key);
}

bool table_kind_is_usage(TableKind kind)
{
    return USAGE & 1U << kind;
}

static bool has_column(TableKind kind, const GPtrArray *keys, const char *column)
{
    for (guint i = 0; i < keys->len; i++)
        if (g_strcmp0(column_of_key(kind, keys->pdata[i]), column) == 0)
            return true;
    return false;
}

static bool shows_kind(TableKind kind, const GPtrArray *keys)
{
    for (const char *const *column = kinds[kind].required; *column; column++)
        if (!has_column(kind, keys, *column))
            return false;
    for (const char *const *column = kinds[kind].any; *column; column++)
        if (has_column(kind, keys, *column))
            return true;
    return !*kinds[kind].any;
}

/* Whether the kind reads every heading that the other does, and more. */
static bool reads_more(TableKind kind, TableKind other, const GPtrArray *keys)
{
    bool has_more = false;
    for (guint i = 0; i < keys->len; i++) {
        bool is_read = column_of_key(kind, keys->pdata[i]);
        bool is_read_by_other = column_of_key(other, keys->pdata[i]);
        if (is_read_by_other && !is_read)
            return false;
        has_more |= is_read && !is_read_by_other;
    }
    return has_more;
}

static bool reads_all(TableKind kind, const GPtrArray *keys)
{
    for (guint i = 0; i < keys->len; i++)
        if (!column_of_key(kind, keys->pdata[i]))
            return false;
    return true;
}

/* One list of customers may serve as both a tenants file and a contracts file. So a header that
 * fits is of another kind only if that kind is distinct, or leaves nothing to this one. */
TableKind table_kind_mistaken_for(TableKind expected, bool fits, const GPtrArray *keys)
{
    if (fits ? kinds[expected].is_distinct || expected == TABLE_OTHER
             : kinds[expected].is_distinct && shows_kind(expected, keys))
        return TABLE_OTHER;
    for (TableKind kind = TABLE_OTHER + 1; kind < TABLE_KINDS; kind++)
        if (kind != expected && shows_kind(kind, keys) &&
            (kinds[kind].is_distinct || reads_more(kind, expected, keys) ||
             (!fits && reads_all(kind, keys))))
            return kind;
    return TABLE_OTHER;
}

const char *table_kind_noun(TableKind kind)
{
    return kinds[kind].noun;
}

const char *table_kind_command(TableKind kind)
{
    return kinds[kind].command;
}
