/* The listed labels of pods. No file on a node has them, so they come from the API server.
 *
 * Each pod that has a GPU is asked for once. Usage never waits for its labels: after a failure, or
 * once a reading has waited as long as it may for one reply, the rest are asked for at the next. */
#pragma once

#include "agent/options.h"
#include "agent/reading.h"

typedef struct PodLabels PodLabels;

/* Borrows the options. */
PodLabels *pod_labels_new(const Options *options);
void pod_labels_free(PodLabels *labels);

/* Called first at each reading. Forgets the pods whose UIDs are not among the keys of `live`. */
void pod_labels_start_reading(PodLabels *labels, GHashTable *live);

/* Empty while they are not known. They last until the next reading. */
const char *pod_labels_get(PodLabels *labels, const char *pod_namespace, const char *pod,
                           const char *uid, Reading *reading);
