/* Reads Slurm's jobs, as sacct prints them. Each run of a job is a lease. */
#pragma once

#include "platform/kernel/sheet.h"

/* What to ask sacct for. */
#define SACCT_COLUMNS                                                                              \
    "Cluster,JobID,JobIDRaw,Account,User,Partition,QOS,State,Start,End,ElapsedRaw,AllocTRES,"      \
    "NodeList"

/* What a row says beyond its lease, for the decisions that depend on the store. */
typedef struct {
    bool is_gpu;             /* it is from gres/gpu, which is all that the first release read */
    bool is_local;           /* its start has no offset */
    int64_t other_start_ms;  /* what else a start in the repeated hour could mean; or 0 */
    bool is_start_ambiguous; /* the row does not show which it is */
    const char *cut_column;  /* one that sacct has cut short, or NULL */
} SacctNote;

/* A job with a GRES that has no known size. */
typedef struct {
    const char *gres, *owner, *cluster, *job;
    Range span;
    bool has_lease; /* for its other accelerators */
} UnbilledJob;

/* The sheet's `reader`. */
typedef struct {
    /* Set by the caller. */
    GArray *gres_sizes; /* of GresSize */
    bool rebills;

    /* Filled by the reader. Text lasts until this is cleared. */
    GArray *notes;            /* of SacctNote, one for each of the sheet's values */
    GArray *unbilled;         /* of UnbilledJob */
    const char *ignored_gres; /* one that has no known size, of a job that has a lease; or NULL */
    bool has_resources, has_gres; /* some job has anything in AllocTRES, and a GRES */
    bool is_table;
    GStringChunk *strings;

    /* Filled when the file is stored. */
    int64_t unbilled_count;
    const char *unbilled_gres; /* of the first of those jobs */
    int64_t invoiced_count;    /* jobs left out because their month was invoiced without them */
    int64_t straddling_count;  /* those of them that ran on into the next month */
} SacctFile;

void sacct_file_clear(SacctFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SacctFile, sacct_file_clear)

/* The values are of LeaseRecord: one for each run of a job, and each type of GPU that it had. The
 * first has the job's cores and RAM, and a job with no GPUs has only those. */
MUST_USE bool sacct_read(Sheet *sheet, GError **error);

/* The advice that follows the name of a column that is cut short. */
#define SACCT_CUT_ADVICE "ends in +, so sacct has cut it short; give sacct -P, which cuts nothing"
