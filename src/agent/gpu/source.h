/* A source of readings: a vendor's library, for one. */
#pragma once

#include "agent/reading.h"

typedef struct Source Source;
struct Source {
    /* Adds its cards, whose holders have a pid and no owner yet. */
    void (*read)(Source *source, Reading *reading);
    void (*close)(Source *source);
    bool simulated;
};

/* Fails if the library is missing. A driver that is not ready is tried again at each reading. */
Source *nvml_open(GError **error);

static inline void source_close(Source *source)
{
    source->close(source);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_close)
