/* Input files: reading them, unpacking gzip, and converting their text to UTF-8. */
#pragma once

#include "base/written_time.h"

#include <zlib.h>

enum {
    INPUT_BYTES_MAX = 256 << 20
};

typedef struct {
    const char *name; /* for messages */
    GBytes *content;
    const char *encoding; /* NULL for UTF-8 */
    const Zone *zone;     /* of times that have no offset */
    DateOrder date_order;
    const char *columns; /* names between commas, for a file with no header; or NULL */
    ShortText title;     /* what the sender calls an upload, for the history; may be empty */
} InputFile;

/* For a reader that streams. Both return NULL if the file cannot be opened. input_is_sound()
 * reports that, and any error in reading. */
gzFile input_open(const char *path);
gzFile input_open_content(GBytes *content);
MUST_USE bool input_is_sound(gzFile file, const char *path, GError **error);
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(gzFile, gzclose, NULL)

/* Reads a path, or standard input for "-", and adds a NUL. Content in gzip is unpacked. It stops
 * one byte past the limit, which *size then shows. The caller frees it. */
MUST_USE char *input_read(const char *path, size_t bytes_max, size_t *size, GError **error);
MUST_USE char *input_read_from(gzFile file, const char *path, size_t bytes_max, size_t *size,
                               GError **error);

/* The same, but it refuses a file that is larger than INPUT_BYTES_MAX. */
MUST_USE GBytes *input_load(const char *path, GError **error);

/* The content as valid UTF-8 with no byte order mark. */
MUST_USE GBytes *input_text(const InputFile *file, GError **error);

/* Tells a person how far a long task has come. `report` may be NULL. */
typedef struct {
    void (*report)(void *watcher, const char *phase, size_t done, size_t total);
    void *watcher;
} Progress;

static inline void progress_report(Progress progress, const char *phase, size_t done, size_t total)
{
    if (progress.report)
        progress.report(progress.watcher, phase, done, total);
}
