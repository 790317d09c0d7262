#include "format/input_file.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    CHUNK_BYTES = 256 << 10
};

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

gzFile input_open(const char *path)
{
    return text_equal(path, "-") ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rb");
}

gzFile input_open_content(GBytes *content)
{
    gsize size = 0;
    const void *data = g_bytes_get_data(content, &size);
    int descriptor = memfd_create("content", MFD_CLOEXEC);
    if (descriptor >= 0 && pwrite(descriptor, data, size, 0) == (ssize_t)size)
        return gzdopen(descriptor, "rb");
    if (descriptor >= 0)
        close(descriptor);
    return NULL;
}

bool input_is_sound(gzFile file, const char *path, GError **error)
{
    int status = Z_ERRNO;
    if (file)
        gzerror(file, &status);
    return status == Z_OK ||
           fail(error, ERROR_INPUT, "cannot read %s: %s", path,
                status == Z_ERRNO ? g_strerror(errno) : "its gzip data is damaged or cut short");
}

GBytes *input_load(const char *path, GError **error)
{
    g_auto(gzFile) file = input_open(path);
    g_autoptr(GByteArray) content = g_byte_array_new();
    for (int size = 1; file && size > 0 && content->len <= INPUT_BYTES_MAX;) {
        guint before = content->len;
        g_byte_array_set_size(content, before + CHUNK_BYTES);
        size = gzread(file, content->data + before, CHUNK_BYTES);
        g_byte_array_set_size(content, before + (guint)MAX(size, 0));
    }
    if (!input_is_sound(file, path, error))
        return NULL;
    if (content->len > INPUT_BYTES_MAX)
        g_set_error(error, ERROR_DOMAIN, ERROR_LIMIT,
                    "%s is larger than the limit of %d MiB, unpacked; import it in pieces", path,
                    INPUT_BYTES_MAX >> 20);
    else
        return g_byte_array_free_to_bytes(g_steal_pointer(&content));
    return NULL;
}

static GBytes *convert(const InputFile *file, GError **error)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(file->content, &size);
    char *text =
        g_convert(data ? data : "", (gssize)size, "UTF-8", file->encoding, NULL, &size, error);
    if (text)
        return g_bytes_new_take(text, size);
    if (error) { /* GLib's own error would pass for a fault of ours. */
        (*error)->domain = ERROR_DOMAIN;
        (*error)->code = ERROR_INPUT;
    }
    g_prefix_error(error, "cannot read %s as %s: ", file->name, text_excerpt(file->encoding).text);
    return NULL;
}

GBytes *input_text(const InputFile *file, GError **error)
{
    g_autoptr(GBytes) bytes = file->encoding ? convert(file, error) : g_bytes_ref(file->content);
    if (!bytes)
        return NULL;
    gsize size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    const char *fault = NULL;
    if (size > 0 && !g_utf8_validate_len(text, size, &fault)) {
        size_t line = 1;
        for (const char *next = text; next < fault; next++)
            line += *next == '\n';
        g_set_error(error, ERROR_DOMAIN, ERROR_INPUT,
                    "%s: line %zu is not UTF-8 text. Save the file in UTF-8, or name its "
                    "encoding, such as --encoding GB18030, UTF-16 or WINDOWS-1252",
                    file->name, line);
        return NULL;
    }
    size_t mark_size = strlen(BYTE_ORDER_MARK);
    size_t start =
        size >= mark_size && memcmp(text, BYTE_ORDER_MARK, mark_size) == 0 ? mark_size : 0;
    return g_bytes_new_from_bytes(bytes, start, size - start);
}
