#include "accounts/pricing/lookalike_labels_flow.h"

#include "accounts/pricing/prices_sql.h"

LabelLookalikes *lookalike_labels_of_prices(Context *context, LookalikeVisitor visit, void *data)
{
    LabelLookalikes *lookalikes = label_lookalikes_new(visit, data);
    g_autoptr(GArray) prices = store_list_prices(context->store);
    for (guint i = 0; i < prices->len; i++)
        label_lookalikes_add_known(lookalikes, price_labels(&g_array_index(prices, Price, i)));
    return lookalikes;
}

typedef struct {
    Sheet *sheet;
    guint index;
} Place;

static void remark(const char *label, const char *known, void *data)
{
    const Place *place = data;
    faults_add(&place->sheet->remarks, g_array_index(place->sheet->lines, int64_t, place->index),
               NULL, "\"%s\" looks like \"%s\", but does not get that label's price", label, known);
}

void lookalike_labels_remark(const Import *import, size_t labels_offset)
{
    GArray *values = import->sheet->values;
    size_t size = g_array_get_element_size(values);
    Place place = {import->sheet};
    g_autoptr(LabelLookalikes) lookalikes =
        lookalike_labels_of_prices(import->context, remark, &place);
    for (; place.index < values->len; place.index++)
        label_lookalikes_check(
            lookalikes, *(const char *const *)(values->data + place.index * size + labels_offset));
}
