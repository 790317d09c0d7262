#include "server/api/request_body.h"

#include "base/text.h"
#include "format/input_file.h"

#define GZIP_MAGIC "\x1f\x8b"

static GBytes *unpack_gzip(GBytes *body, GError **error)
{
    g_auto(gzFile) file = input_open_content(body);
    size_t size = 0;
    g_autofree char *text = input_read_from(file, "the body", UPLOAD_BYTES_MAX, &size, error);
    if (text && size > UPLOAD_BYTES_MAX) {
        g_set_error(error, ERROR_DOMAIN, ERROR_LIMIT,
                    "the body is larger than the limit of %d MiB when unpacked; send it in several "
                    "requests",
                    UPLOAD_BYTES_MAX >> 20);
        return NULL;
    }
    return text ? g_bytes_new_take(g_steal_pointer(&text), size) : NULL;
}

GBytes *request_body_unpack(const Request *request, GError **error)
{
    static const char *const codings[] = {"br", "compress", "deflate", "zstd", NULL};
    gsize size = 0;
    const char *text = g_bytes_get_data(request->body, &size);
    if (size >= strlen(GZIP_MAGIC) && memcmp(text, GZIP_MAGIC, strlen(GZIP_MAGIC)) == 0)
        return unpack_gzip(request->body, error);
    const char *coding = request_header(request, "Content-Encoding");
    if (!coding || text_choose(coding, codings) < 0 || size == 0 ||
        g_utf8_validate_len(text, size, NULL))
        return g_bytes_ref(request->body);
    g_set_error(error, ERROR_DOMAIN, ERROR_INPUT,
                "the body has the Content-Encoding \"%s\"; send it in gzip, or uncompressed",
                text_excerpt(coding).text);
    return NULL;
}

json_t *request_body_json(const Request *request)
{
    const char *type = request_header(request, "Content-Type");
    return request->body && type && g_str_has_prefix(type, "application/json")
               ? json_loadb(g_bytes_get_data(request->body, NULL), g_bytes_get_size(request->body),
                            JSON_REJECT_DUPLICATES, NULL)
               : NULL;
}
