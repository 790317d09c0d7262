#include "format/column_guards.h"

#include "base/currency.h"

#define IN(kind) (1U << TABLE_##kind)
#define TERMS (IN(PRICES) | IN(CONTRACTS) | IN(OWNERS) | IN(COSTS))

/* The patterns are matched against a heading in lower case, with spaces between its words. Chinese
 * has no spaces, so its words match anywhere. */
#define WORDS(english, chinese) "\\b(" english ")s?\\b|" chinese

/* A heading such as "account manager" or "updated date" describes a row, and does not limit it. */
#define DESCRIPTIVE                                                                                \
    WORDS("comment|note|remark|description|reason|updated?|modified|created|changed|signed|"       \
          "approved|manager|author|contact|email|phone",                                           \
          "备注|说明|描述|原因|更新|修改|创建|签订|审批|经理|联系")

struct ColumnGuard {
    unsigned kinds;
    const char *headings;
    const char *neutral_values; /* a pattern, or NULL */
    const char *says, *remedy;
    bool is_currency; /* the store's currency is neutral */
};

/* The first that matches applies. */
// clang-format off
#define USERS WORDS("user|username|project|team|group|department|label|namespace|api key", "用户|项目|团队|课题组|部门|标签")
#define PLACES WORDS("region|zone|site|location|dc|idc|az|data ?cent(er|re)|cluster|partition|queue|qos|priority|node|host|pool", "区域|地域|地区|可用区|机房|数据中心|集群|分区|队列|优先级|节点|资源池")
#define LABEL_REMEDY "if usage has it as a label, name the column `label.NAME`"

static const ColumnGuard guards[] = {
    {TERMS | IN(TENANTS), WORDS("currency|ccy", "币种|货币"), NULL,
     "gives a currency that is not the store's", "give amounts in the store's currency", true},
    {IN(TENANTS), "^billing start|开始计费|计费开始|起计", NULL,
     "says when billing starts", "import only the usage that is to be billed"},
    {IN(TOKENS), WORDS("cached?", "缓存"), "0([.,]0+)?|no|false",
     "counts cached tokens", "take them out of `input_tokens`, and give them as `cache_read_tokens` or `cache_write_tokens`"},
    {IN(OWNERS), WORDS("share|percent|percentage|pct|split|weight|ratio|fraction", "%|比例|占比|份额|分摊|权重"), "1([.,]0+)?|100([.,]0+)? ?%?",
     "says how much of the usage the row is for", "if it is the tenant's part of the owner's usage, name it `share`"},
    {IN(PRICES), WORDS("until|till|to|through|thru|end|ending|deadline|expir\\w*", "失效|截止|结束|到期|有效期"), NULL,
     "says when the row ends", "name it `until`, and give the first day or month without the price"},
    {IN(CONTRACTS) | IN(OWNERS) | IN(COSTS), WORDS("until|till|to|through|thru|end|ending|expir\\w*|duration|months", "失效|截止|结束|到期|有效期|期限"), NULL,
     "says when the row ends", "a row lasts until the next one, so add a row whose `from` is that end"},
    {IN(PRICES) | IN(CONTRACTS), WORDS("discount|rebate|off|markup|surcharge|multiplier|factor|percent|pct", "%|折|优惠|加价|倍率|系数"), "0([.,]0+)? ?%?",
     "changes the amount", "put the result in the price, or give the part to take off as a contract's `discount`"},
    {IN(PRICES), WORDS("per|unit|uom|quantity|qty|multiple|scale|term|duration|cycle|frequency|interval|hourly|daily|weekly|monthly|yearly|annual|gpu count", "^gpus$|单位|数量|卡数|周期|时长|包月|包年"), "1",
     "says what the price is per", "give the price of one unit of the meter, such as one GPU-hour"},
    {IN(COSTS), WORDS("per|unit|uom|term", "单位|周期"), "(per )?(gpu[ -])?(hour|hr|h)|小时|卡时",
     "says what the cost is per", "give the cost of one GPU for one hour"},
    {IN(PRICES) | IN(CONTRACTS), WORDS("min|minimum|max|maximum|cap|tier|threshold|below|above|free|included|increment|commit\\w*", "阶梯|最低|最高|上限|下限|起步|免费|承诺"), "0",
     "says for which quantities the row is", "use the columns of this kind of file for tiers and minimums"},
    {TERMS, WORDS("from|start|starting|begin|since|effective|valid|date|time|period|month|year|day|weekday|hour|peak", "生效|开始|起始|日期|时间|时段|月份|账期"), NULL,
     "says when the row applies", "if it is the row's start, name it `from`"},
    {IN(PRICES), WORDS("tenant|customer|client|account|owner|company|org|organi[sz]ation|institution|university|school|lab|laboratory|reseller|partner|payer|buyer|segment|audience", "租户|客户|账户|账号|公司|机构|学校|学院|实验室|代理商"), NULL,
     "says whom the row is for", "if it has tenants' ids, name it `tenant`"},
    {IN(PRICES), USERS, NULL,
     "says whose usage the row is for", LABEL_REMEDY},
    {IN(OWNERS), USERS, NULL,
     "says whose usage the row is for", "a row applies to all the usage of its tenant or owner"},
    {IN(PRICES) | IN(CONTRACTS), WORDS("plan|class|spot|preemptible|reserved", "方案|套餐|竞价|抢占|预留"), "no|false|0|否|on.?demand",
     "says which plan or class the row is for", "give that in the column `plan`, or in a price's `class`"},
    {IN(PRICES), PLACES, NULL, "says where the row applies", LABEL_REMEDY},
    {TERMS, PLACES, NULL, "says where the row applies", "a row cannot be limited in that way"},
    {IN(PRICES), WORDS("country|city|env|environment", "国家|城市|环境"), NULL,
     "says where the row applies", LABEL_REMEDY},
    {IN(CONTRACTS) | IN(OWNERS), WORDS("meter|sku|model|gpu|class", "计量项|规格|型号|模型"), NULL,
     "says which usage the row is for", "a row applies to all meters and SKUs"},
    {TERMS, WORDS("status|state|active|enabled", "状态|启用"), "in.?force|upcoming|replaced|ended|active|current|enabled|yes|y|true|1|是|有效|启用|生效中?",
     "says whether the row applies", "delete the rows that do not apply"},
};
// clang-format on

enum {
    HEADING_BYTES_MAX = 200 /* a longer one is no column's name */
};

/* "effectiveDate" and "Effective_Date" become "effective date". */
static char *words_of(const char *heading)
{
    g_autofree char *narrow = text_narrow(heading);
    GString *words = g_string_new(NULL);
    for (const char *next = narrow; *next; next++) {
        if (next > narrow && g_ascii_islower(next[-1]) && g_ascii_isupper(*next) &&
            g_ascii_islower(next[1]))
            g_string_append_c(words, ' ');
        g_string_append_c(words, strchr("_-.", *next) ? ' ' : g_ascii_tolower(*next));
    }
    return g_string_free(words, false);
}

const ColumnGuard *column_guard_find(TableKind kind, const char *heading)
{
    if (!*heading || strlen(heading) > HEADING_BYTES_MAX)
        return NULL;
    g_autofree char *words = words_of(heading);
    for (size_t i = 0; i < G_N_ELEMENTS(guards); i++)
        if (guards[i].kinds & 1U << kind && g_regex_match_simple(guards[i].headings, words, 0, 0))
            return g_regex_match_simple(DESCRIPTIVE, words, 0, 0) ? NULL : &guards[i];
    return NULL;
}

static bool is_neutral(const ColumnGuard *guard, const char *cell, const char *currency_code)
{
    static const char *const unlimited[] = {"*",      "all",   "any",  "none", "n/a",
                                            "always", "never", "全部", "所有", "不限",
                                            "无",     "长期",  NULL};
    if (!cell[strspn(cell, "-/")] || text_choose(cell, unlimited) >= 0)
        return true;
    if (guard->is_currency)
        return currency_is_named(currency_code, cell);
    g_autofree char *narrow = text_narrow(cell);
    g_autofree char *whole = g_strconcat("^(", guard->neutral_values, ")$", NULL);
    return guard->neutral_values && g_regex_match_simple(whole, narrow, G_REGEX_CASELESS, 0);
}

char *column_guard_check(const ColumnGuard *guard, const char *cell, const char *currency_code)
{
    if (is_neutral(guard, cell, currency_code))
        return NULL;
    return g_strdup_printf("%s, but this column is not read; %s. If the column is only for "
                           "people, start its name with `comment`",
                           guard->says, guard->remedy);
}
