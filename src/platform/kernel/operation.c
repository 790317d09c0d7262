#include "platform/kernel/operation.h"

#include "format/table_writer.h"

/* In the order of DateOrder, after the unstated one. */
static const char *const date_orders[] = {"dmy", "mdy", NULL};

static const Parameter of_files[] = {
    {"timezone", PARAMETER_ZONE,
     "the time zone of the file's times that have no offset (default: the store's)"},
    {"encoding", PARAMETER_NAME, "the file's encoding if it is not UTF-8, such as GB18030"},
    {"date-order", PARAMETER_CHOICE, "whether 03/04/2026 is 3 April (dmy) or March 4 (mdy)",
     date_orders},
    {0},
};

static const Parameter of_pages[] = {
    {"limit", PARAMETER_COUNT, "list at most this many rows"},
    {"after", PARAMETER_TEXT, "continue from the cursor that the previous page gave",
     .placeholder = "CURSOR"},
    {"sort", PARAMETER_TEXT, "sort by these columns; a - before a name puts the highest first",
     .placeholder = "[-]COLUMN[,...]"},
    {"where", PARAMETER_TEXT,
     "only the rows that meet this condition, such as status=held or 'due>100'; repeat it for "
     "several",
     .placeholder = "CONDITION", .may_repeat = true},
    {"count", PARAMETER_SWITCH, "also say how many rows match, on all pages together"},
    {"bom", PARAMETER_SWITCH, "start CSV with a byte order mark, so that Excel reads it as UTF-8"},
    {0},
};

static const Parameter of_columns[] = {
    {"format", PARAMETER_CHOICE,
     "the output format; table rounds for reading, and csv and json are exact", format_names},
    {0},
};

static const Parameter of_dry_runs[] = {
    {"dry-run", PARAMETER_SWITCH,
     "store nothing, and show each month whose total would change and who would be suspended"},
    {"yes", PARAMETER_SWITCH, "do not ask for confirmation on a terminal", .is_local = true},
    {0},
};

static const Parameter of_guards[] = {
    {"approve", PARAMETER_SWITCH,
     "put the change in force even if it changes an invoiced month by approval_factor or more"},
    {0},
};

const Column dry_run_columns[] = {
    {"tenant"},
    {"period"},
    {"before", COLUMN_MONEY},
    {"after", COLUMN_MONEY},
    {"change", COLUMN_MONEY},
    {"invoiced"},
    {"note", .is_message = true},
    {0},
};

static void append_all(GArray *all, const Parameter *parameters)
{
    for (; parameters && parameters->name; parameters++)
        g_array_append_vals(all, parameters, 1);
}

static void append_settings(GArray *all)
{
    static const char *const placeholders[] = {[SETTING_CURRENCY] = "CODE",
                                               [SETTING_ZONE] = "ZONE",
                                               [SETTING_COUNT] = "N",
                                               [SETTING_LIMIT] = "N|none",
                                               [SETTING_LANGUAGE] = "en|zh",
                                               [SETTING_TEXT] = "TEXT",
                                               [SETTING_SWITCH] = "true|false",
                                               [SETTING_AMOUNT] = "N|auto",
                                               [SETTING_BILLING_START] = "DATE|none"};
    for (const Setting *setting = settings_table; setting < settings_table + SETTINGS_COUNT;
         setting++) {
        g_autofree char *flag = g_strdelimit(g_strdup(setting->name), "_", '-');
        /* A flag with no value could not turn off a setting that starts on. */
        bool is_switch =
            setting->type == SETTING_SWITCH && text_equal(setting->default_text, "false");
        Parameter parameter = {g_intern_string(flag), is_switch ? PARAMETER_SWITCH : PARAMETER_TEXT,
                               setting->help, .default_text = setting->default_text,
                               .placeholder = is_switch ? NULL : placeholders[setting->type]};
        g_array_append_val(all, parameter);
    }
}

static bool has_reason(const Parameter *parameters)
{
    for (; parameters && parameters->name; parameters++)
        if (text_equal(parameters->name, "reason"))
            return true;
    return false;
}

bool operation_takes_file(const Operation *operation)
{
    return operation->parameters && operation->parameters[0].type == PARAMETER_FILE;
}

bool operation_has_dry_run(const Operation *operation)
{
    return operation->store_use == STORE_CHANGED && operation->dry_run != DRY_RUN_NONE;
}

bool operation_may_ask(const Operation *operation)
{
    return operation->store_use == STORE_CHANGED && operation->dry_run == DRY_RUN_BEFORE_ASKING;
}

GArray *operation_parameters(const Operation *operation)
{
    GArray *all = g_array_new(false, false, sizeof(Parameter));
    append_all(all, operation->parameters);
    if (operation->store_use == STORE_MADE)
        append_settings(all);
    if (operation->store_use == STORE_CHANGED && !has_reason(operation->parameters))
        append_all(all, (const Parameter[]){OPTIONAL_REASON, {0}});
    if (operation_takes_file(operation) && !operation->parameters[0].media_type)
        append_all(all, of_files);
    append_all(all, operation->columns && operation->store_use == STORE_READ ? of_pages : NULL);
    append_all(all, operation->is_guarded ? of_guards : NULL);
    append_all(all, operation_has_dry_run(operation) ? of_dry_runs : NULL);
    append_all(all, operation->columns || operation_has_dry_run(operation) ? of_columns : NULL);
    return all;
}

bool operation_has_state(const Operation *operation)
{
    return operation->method ? !text_equal(operation->method, "GET")
                             : operation->store_use != STORE_READ;
}
