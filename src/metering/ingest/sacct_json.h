/* The output of sacct --json, in the schemas from dbv0.0.37 (Slurm 21.08) on. Those of Slurm 23.02
 * and later write some numbers as {"set": true, "number": 3}, and then the state as an array. */
#pragma once

#include "format/faults.h"
#include "format/splitter.h"

#define SACCT_JSON_COLUMNS                                                                         \
    "JobID,JobIDRaw,Cluster,Account,State,QOS,NodeList,User,Partition,Start,End,ElapsedRaw,"       \
    "AllocTRES"

/* Appends a row of those columns, between bars, for each job. It parses only what it uses, one
 * job at a time, so it needs little memory. The text may be several outputs in a row, or just an
 * array of jobs. */
void sacct_json_convert(Slice text, GString *bars, Faults *faults);
