#include "accounts/pricing/alias_file.h"
#include "accounts/pricing/import_aliases_flow.h"
#include "platform/kernel/call.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/kernel/loading_call.h"
#include "platform/tenants/tenants_sql.h"

static bool load_aliases(Call *call, GError **error)
{
    return loading_run(call, &(Loader){alias_file_read, import_aliases}, error);
}

static const Parameter alias_row[] = {
    {"model", PARAMETER_NAME, "a model's name as a source reports it", .required = true},
    {"sku", PARAMETER_NAME, "the SKU that it is billed as; empty removes the alias"},
    {0},
};

const Operation aliases_load_operation = {
    .command = "aliases load",
    .summary = "Load aliases, which set the SKU under which a GPU or language model is priced",
    .method = "POST",
    .route = "/api/v1/aliases",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters = (const Parameter[]){FILE_PARAMETER("model, sku", .row = alias_row), {0}},
    .columns = loading_columns,
    .shown = SHOWN_AS_MESSAGE,
    .handle = load_aliases,
};

static bool list_aliases(Call *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) aliases = store_list_aliases(call->context->store, EPOCH_LATEST);
    for (guint i = 0; i < aliases->len; i++)
        call_cells(call, TEXT_CELL(g_array_index(aliases, Alias, i).model),
                   TEXT_CELL(g_array_index(aliases, Alias, i).sku));
    return true;
}

const Operation aliases_list_operation = {
    .command = "aliases list",
    .summary = "List the aliases that map models to SKUs",
    .method = "GET",
    .route = "/api/v1/aliases",
    .roles = FOR_READERS,
    .columns = (const Column[]){{"model"}, {"sku"}, {0}},
    .handle = list_aliases,
};
