/* Messages for whoever runs the program. They go to standard error. */
#pragma once

#include <glib.h>

/* Writes one line, after the program's name. Any thread may call it. */
void log_line(const char *format, ...) G_GNUC_PRINTF(1, 2);
