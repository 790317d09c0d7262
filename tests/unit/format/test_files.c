/* The table reader and the kinds of file, as docs/files.md describes them. */
#include "accounts/pricing/alias_file.h"
#include "accounts/pricing/contract_file.h"
#include "accounts/pricing/price_file.h"
#include "metering/ingest/alloc_tres.h"
#include "metering/ingest/job_file.h"
#include "metering/ingest/owner_file.h"
#include "metering/ingest/sacct.h"
#include "metering/ingest/token_file.h"
#include "model/price.h"
#include "platform/tenants/tenant_file.h"
#include "support.h"

#define JOBS "id,tenant,gpu_model,gpus,start,end\n"
#define JOB "7,北京,H100,0.5,2026-03-04 10:00,2026-03-04 11:00\n"
#define JOB_READ "(北京, 0.5 x H100, 2026-03-04T10:00:00Z to 2026-03-04T11:00:00Z)"
#define TOKENS "id,tenant,model,time,input_tokens,output_tokens,cache_read_tokens\n"
#define OPENAI "id,tenant,model,time,prompt_tokens,completion_tokens,"

typedef struct {
    const char *text;
    const char *expected; /* the values, or the refusal */
    const char *encoding;
} File;

static void check_file(const File *given, bool (*read)(Sheet *, GError **),
                       char *(*describe)(const void *value))
{
    g_autoptr(GBytes) content = g_bytes_new(given->text, strlen(given->text));
    Settings settings = settings_defaults();
    InputFile file = {"f.csv", content, given->encoding, settings.zone};
    g_auto(Sheet) sheet = {&file, &settings, at("2026-04-01T00:00:00Z")};
    g_autoptr(GError) error = NULL;
    read(&sheet, &error);
    g_autoptr(GString) result = g_string_new(error ? error->message : "");
    for (size_t i = 0; !error && i < sheet.values->len; i++) {
        g_autofree char *value =
            describe(sheet.values->data + i * g_array_get_element_size(sheet.values));
        g_string_append(result, value);
    }
    assert_case(given->text, result->str, given->expected);
}

static char *describe_job(const void *lease)
{
    return lease_describe(lease);
}

TEST(files_as_people_save_them_read_like_a_clean_one)
{
    static const char *const texts[] = {
        JOBS JOB,
        "\ufeff" JOBS JOB,
        JOBS "\n,,,,,\n" JOB JOBS JOB,
        "March \"final\n\nsep=,\n" JOBS JOB,
        JOBS "7,北京,H100,0.5,2026-03-04 10:00,\n" JOB,
        JOBS " 7 , \"北京\" ,H100\u00a0,.50,1772618400,1772622000,,",
        "ID;Tenant;GPU Model;GPUs;Start;End\r\n7;北京;H100;0,5;4.3.2026 10:00;4.3.2026 11:00\r\n",
        "end\tstart\t#GPUs\tgpuModel\ttenant\tid\r1772622000\t1772618400\t0.5\tH100\t北京\t7\r",
        ("note|id|tenant|gpu-model|gpus|start|end\n\"a\n\"\"b\"\"|c\"|7|北京|H100|0.5|1772618400|"
         "1772622000"),
        "作业ID,租户,GPU型号,卡数,开始时间,结束时间\n" JOB
        "作业ID,租户,GPU型号,卡数,开始时间,结束时间\n",
        "Job ID,Customer,GPU Type,GPU Count,Start Time,End Time\n" JOB,
        "id,tenant,gpu_model,gpus,start,end,customer,类别\n7,北京,H100,0.5,1772618400,1772622000,x,"
        "y",
        JOBS "7,北京,H100,０．５,２０２６－０３－０４　１０：００,2026年3月4日 11：00",
    };
    FOR_EACH(text, texts)
        check_file(&(File){*text, JOB_READ}, job_file_read, describe_job);
}

TEST(a_fault_names_its_line_column_and_cause)
{
    static const File files[] = {
        {JOBS, ""},
        {JOBS "7,a,,1,2026-03-04,", "(a, 1 x gpu, 2026-03-04T00:00:00Z to open)"},
        {JOBS "7,\xb1\xb1\xbe\xa9,H100,0.5,1772618400,1772622000", JOB_READ, "GB18030"},
        {JOBS "7,\xb1\xb1\xbe\xa9,H100,0.5,1772618400,1772622000", "f.csv: line 2 is not UTF-8*"},
        {JOBS, "cannot read f.csv as KLINGON: *", "KLINGON"},
        {"", "f.csv: no header in the first 100 lines*"},
        {"id,tenant,gpus,start\n",
         "f.csv: line 1: the header lacks the columns gpu_model, end; add *"},
        {"id,ID,tenant,gpu_model,gpus,start,end\n", "f.csv: line 1: the header has id twice; *"},
        {JOBS JOB "8,a,H100,1,2026-03-04", "*line 3: it has 5 cells where the header has 6"},
        {JOBS "8,a,H100,0,5,2026-03-04,2026-03-05", "*line 2: it has 7 cells*quote any cell*"},
        {JOBS JOB "8,\"a,H100,1,2026-03-04,\n\n", "*line 3: a quotation is never closed"},
        {JOBS "8,a\"b,H100,1,2026-03-04,", "*line 2: a quotation mark is out of place*"},
        {JOBS ",a,H100,x,2026-03-04,",
         "*2 faults:*column id: the cell is empty*column gpus: \"x\" is not a number; *"},
        {JOBS "8,(unattributed),H100,1,2026-03-04,", "*column tenant: *is reserved*"},
        {JOBS "8,\"a\nb\",H100,1,2026-03-04,", "*line 2, column tenant: *control character"},
        {JOBS "8,a,H100,1000001,2026-03-04,", "*column gpus: *above the limit of 1000000"},
        {JOBS "8,a,H100,1,1999-12-31,", "*column start: *outside the years 2000 to 2199"},
        {JOBS "8,a,H100,1,2026-03-04,2026-03-03", "*column end: *is before the start"},
        {JOBS "8,a,H100,1,2026-03-04,2026-04-03", "*column end: *more than a day in the future; *"},
        {JOBS JOB "7,a,H100,1,2026-03-04,", "*line 3, column id: *also on line 2, with other*"},
        {JOBS JOB "Total,,,0.5,,", "*line 3: it looks like a row of totals; delete it"},
        {JOBS JOB "Total (1 job),,,0.5,,", "*line 3: it looks like a row of totals; delete it"},
        {JOBS "8,a,H100,10²,2026-03-04,", "*column gpus: *is not a number*"},
        {JOBS "1.2E+17,a,H100,1,2026-03-04,\n1.2E+17,a,H100,2,2026-03-04,", "*a spreadsheet has*"},
        {"id,customer,client,gpu_model,gpus,start,end\n", "*the header has tenant twice; *"},
        {"PK\3\4\xb1", "f.csv is a workbook*save the sheet as CSV*", "GB18030"},
        {"\xd0\xcf\x11\xe0\xa1", "f.csv is a workbook, not text*"},
        {"\x28\xb5\x2f\xfd\x04", "f.csv is compressed with zstd*gzip instead"},
        {"\3757zXZ", "f.csv is compressed with xz*"},
        {"<?xml version=\"1.0\"?>", "*save it as CSV"},
        {"编号，租户，型号，卡数，开始，结束\n", "*the full-width comma*"},
        {"simulated," JOBS "yes," JOB,
         "*line 2, column simulated: *this store is for real data; *"},
    };
    FOR_EACH(file, files)
        check_file(file, job_file_read, describe_job);
}

static char *describe_request(const void *value)
{
    const int64_t *tokens = ((const Record *)value)->request.tokens;
    return g_strdup_printf("(%d %d %d)", (int)tokens[TOKENS_INPUT], (int)tokens[TOKENS_OUTPUT],
                           (int)tokens[TOKENS_CACHE_READ]);
}

TEST(tokens_files)
{
    static const File files[] = {
        {TOKENS "1,a,m,2026-03-04,\"1,200\",5,7\n2,a,m,2026-03-04,1,0", "(1200 5 7)(1 0 0)"},
        {TOKENS "1,a,llama,2026-03-04,1,2,\n1,a,Llama,2026-03-04,1,2,0", "(1 2 0)"},
        {TOKENS "1,a,m,2026-03-04,1,2\n1,a,m,2026-03-04,1,3", "*line 3, column id: *also on*"},
        {"请求ID,客户,模型,时间,输入Token,输出Token,缓存读取Token\n1,a,m,2026-03-04,1,2,3",
         "(1 2 3)"},
        {OPENAI "cached_tokens\n1,a,m,2026-03-04,9,2,0", "(9 2 0)"},
        {OPENAI "cached_tokens\n1,a,m,2026-03-04,9,2,3", "*column cached_tokens: *not read*"},
        {OPENAI "cache_read_tokens\n1,a,m,2026-03-04,9,2,3", "*may include the cached tokens*"},
        {TOKENS "1,a,m,2026-03-04,1,", "*column output_tokens: the cell is empty, *"},
        {TOKENS "1,a,m,2026-03-04,1.5,0", "*column input_tokens: *is not a whole number"},
    };
    FOR_EACH(file, files)
        check_file(file, token_file_read, describe_request);
}

static char *describe_price(const void *value)
{
    const Price *price = value;
    return g_strdup_printf("(%s %s%s)", price->meter->name,
                           decimal_format(price->nanos, 1000000000, 0).text, price->tenant);
}

TEST(prices_files)
{
    static const File files[] = {
        {"meter,sku,price,tenant\nCard Time,H100,$2.49,*", "(card_time 2.49)"},
        {"meter;sku;price;above;currency\nmemory;*;0,0035 USD;0;usd", "(memory 0.0035)"},
        {"meter,sku,price\ncard_time,H100,2\ncard_time,h100,4", "(card_time 4)"},
        {"meter,sku,price\ncard_time,H100,€2",
         "*column price: *is not written in the store's currency; * in USD, *"},
        {"计费项,型号,单价,客户\ncard_time,H100,＄２．４９,acme", "(card_time 2.49acme)"},
        {"meter,sku,price\ncard_time,H100,￥2", "*is not written in the store's currency*"},
        {"meter,sku,price\ncard_time,H100,2元", "*column price: *is not a number*"},
        {"meter,sku,price,per\ncard_time,a,1,GPU-hour\ncard_time,b,2,Per Hour\nmemory,c,3,$/hr\n"
         "input_tokens,d,4,美元/百万Token",
         "(card_time 1)(card_time 2)(memory 3)(input_tokens 4)"},
        {"meter,sku,price,per\ncard_time,H100,1200,week",
         "*give the price per GPU-hour, or per month"},
        {"meter,sku,price,per\ninput_tokens,m,1,month", "*give the price per million tokens"},
        {"meter,sku,price,per,above\nram,*,2,month,0\nram,*,1,hour,9", "*unit differs*"},
        {"meter,sku,price\ncpu_time,H100,1", "*whose only SKU is cpu*"},
        {"meter,sku,price,unit\ncard_time,H100,2,€/hour",
         "*give the price per GPU-hour, or per month"},
        {"meter,sku,price,unit\ninput_tokens,m,2,1K tokens", "*give the price per million tokens"},
        {"meter,sku,price,tenant,customer\ncard_time,H100,2,acme,Acme Inc", "(card_time 2acme)"},
        {"meter,sku,price,tenant,customer\ncard_time,H100,2,,acme", "*keep one of the two columns"},
        {"meter,sku,price\ncard_time,H100,-2", "*column price: *is negative; *"},
        {"meter,sku,price\ngpu_hours,H100,2", "*column meter: *is not a meter; the meters are*"},
        {"meter,sku,price,above\ncard_time,H100,2,100", "*column above: *a hole from 0 to 100*"},
        {"meter,sku,price,currency\ncard_time,H100,2,EUR", "*is not the store's currency; *USD"},
    };
    FOR_EACH(file, files)
        check_file(file, price_file_read, describe_price);
}

static char *describe_tenant(const void *value)
{
    Tenant before = {"a", "Old", "", "", "Europe/London", .tax_millionths = 1};
    Tenant after = tenant_restated(before, value);
    return g_strdup_printf("(%s,%s,%d)", after.name, after.timezone, (int)after.tax_millionths);
}

TEST(tenants_files)
{
    static const File files[] = {
        {"tenant\na", "(Old,Europe/London,1)"},
        {"tenant,name,timezone,tax_rate\na,,,", "(,,0)"},
        {"tenant,Time Zone,tax_rate\na,asia/shanghai,0.2", "(Old,Asia/Shanghai,200000)"},
        {"tenant;tax_rate\na;8,875 %", "(Old,Europe/London,88750)"},
        {"tenant;name;tax_rate\na;Smith, Inc;0,2", "(Smith, Inc,Europe/London,200000)"},
        {"客户\n客户编号,客户名称,税率\na,甲,６％", "(甲,Europe/London,60000)"},
        {"Customer,Report\ntenant,name\na,New", "(New,Europe/London,1)"},
        {"tenant\ncustomer", "(Old,Europe/London,1)"},
        {"tenant,name,from,discount\na,New,2026-01,0.1", "(New,Europe/London,1)"},
        {"tenant,tax_rate\na,20", "*column tax_rate: *write twenty percent as 0.2 or 20%"},
        {"tenant,timezone\na,UTC+8", "*column timezone: *is not a time zone*"},
        {"tenant,name\na,One\na,Two", "*line 3, column tenant: *also on line 2*"},
    };
    FOR_EACH(file, files)
        check_file(file, tenant_file_read, describe_tenant);
}

static char *describe_nothing(const void *value G_GNUC_UNUSED)
{
    return g_strdup("read");
}

typedef struct {
    const char *header, *row, *command;
    bool (*read)(Sheet *, GError **);
} Kind;

static const Kind prices = {"meter,sku,price", "card_time,H100,2", "prices load", price_file_read};
static const Kind owners = {"owner,tenant", "lab,a", "owners load", owner_file_read};
static const Kind contracts = {"tenant,from,discount", "a,2026年3月,10%", "contracts load",
                               contract_file_read};
static const Kind tenants = {"tenant,name", "a,A", "tenants load", tenant_file_read};

TEST(a_column_that_would_change_a_row_is_refused_unless_its_value_changes_nothing)
{
    static const struct {
        const Kind *kind;
        const char *heading, *refused, *accepted;
    } cases[] = {
        {&prices, "Customer Name", "Acme", ""},
        {&prices, "effectiveDate UTC", "2026-01-01", "always"},
        {&prices, "valid_to", "2026-12-31", "-"},
        {&prices, "Institution", "MIT", ""},
        {&prices, "country", "DE", "all"},
        {&prices, "deadline", "2026-05-01", ""},
        {&prices, "地域", "华北", "全部"},
        {&prices, "status", "draft", "Active"},
        {&prices, "term", "month", ""},
        {&prices, "quantity", "8", "1"},
        {&prices, "discount", "10%", "0%"},
        {&prices, "comment", NULL, "for the region"},
        {&prices, "account manager", NULL, "Ann"},
        {&prices, "updated_date", NULL, "2026-01-01"},
        {&prices, "备注", NULL, "客户"},
        {&owners, "weight", "40%", "100%"},
        {&owners, "until", "2026-06-01", ""},
        {&owners, "占比", "0.4", "1"},
        {&contracts, "end_date", "2026-12-31", ""},
        {&contracts, "sku", "H100", "all"},
        {&contracts, "折扣", "0.8", ""},
        {&contracts, "currency", "EUR", "usd"},
        {&tenants, "currency", "EUR", "$"},
        {&tenants, "region", NULL, "Europe"},
    };
    FOR_EACH(each, cases) {
        g_autofree char *start =
            g_strdup_printf("%s,%s\n%s,", each->kind->header, each->heading, each->kind->row);
        g_autofree char *accepted = g_strconcat(start, each->accepted, NULL);
        g_autofree char *refused = g_strconcat(start, each->refused, NULL);
        g_autofree char *fault = g_strdup_printf("*column %s: *is not read*", each->heading);
        check_file(&(File){accepted, "read"}, each->kind->read, describe_nothing);
        if (each->refused)
            check_file(&(File){refused, fault}, each->kind->read, describe_nothing);
    }
}

static bool read_sacct(Sheet *sheet, GError **error)
{
    g_auto(SacctFile) file = {gres_sizes_parse("", NULL)};
    sheet->reader = &file;
    bool is_read = sacct_read(sheet, error);
    sheet->reader = NULL;
    return is_read;
}

TEST(a_file_given_to_any_other_command_is_sent_to_its_own)
{
    const Kind kinds[] = {
        {"id,tenant,gpu_model,gpus,start,end,name,owner", "1,a,H100,1,2026-01-01,,n,o",
         "import jobs", job_file_read},
        {"id,tenant,model,time,input_tokens,output_tokens", "1,a,m,2026-01-01,1,1", "import tokens",
         token_file_read},
        {"meter,sku,price,from,tenant,plan", "card_time,*,1,2026-01,a,", "prices load",
         price_file_read},
        {"owner,tenant,from", "lab,a,2026-01-01", "owners load", owner_file_read},
        {"model,sku", "odd,H100", "aliases load", alias_file_read},
        {"JobID|Account|Start|End|AllocTRES", "1|a|2026-01-01|2026-01-02|gres/gpu=1",
         "import sacct", read_sacct},
        contracts,
        tenants,
    };
    FOR_EACH(file, kinds) {
        g_autofree char *text = g_strjoin("\n", file->header, file->row, NULL);
        g_autofree char *advice = g_strdup_printf("*this looks like *`%s`", file->command);
        FOR_EACH(command, kinds)
            check_file(&(File){text, command == file ? "read" : advice}, command->read,
                       describe_nothing);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_as_people_save_them_read_like_a_clean_one),
        cmocka_unit_test(a_fault_names_its_line_column_and_cause),
        cmocka_unit_test(tokens_files),
        cmocka_unit_test(prices_files),
        cmocka_unit_test(tenants_files),
        cmocka_unit_test(
            a_column_that_would_change_a_row_is_refused_unless_its_value_changes_nothing),
        cmocka_unit_test(a_file_given_to_any_other_command_is_sent_to_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
