/* The typed inputs of an operation, as flags or as a route's parameters. */
#pragma once

#include "base/written_time.h"
#include "model/settings.h"
#include "record/signing.h"

typedef enum {
    PARAMETER_TEXT,
    PARAMETER_NAME,
    PARAMETER_LONG_NAME,
    PARAMETER_TENANT, /* a name, or UNATTRIBUTED */
    PARAMETER_SWITCH,
    PARAMETER_COUNT, /* from 1 */
    PARAMETER_GPUS,  /* a count of milligpus */
    PARAMETER_MONEY, /* call_money() reads it, once the currency is known */
    PARAMETER_SECRET,
    PARAMETER_CHOICE,
    PARAMETER_TIME,
    PARAMETER_MONTH,
    PARAMETER_ZONE,
    PARAMETER_LANGUAGE,
    PARAMETER_PUBLIC_KEY,
    PARAMETER_FILE, /* a path on the command line, and the body of a request */
} ParameterType;

typedef struct Parameter {
    const char *name; /* NULL ends a list of parameters */
    ParameterType type;
    const char *help;
    const char *const *choices; /* ends with NULL */
    const char *default_text;
    const char *placeholder; /* for the value in help, where its type or name does not say */
    const char *media_type;  /* of a file that is no table */
    const char *former_name; /* a released name that still works; or NULL */
    /* Of a table: the columns that the console's form for one row offers. May be NULL. */
    const struct Parameter *row;
    bool required;
    bool positional;  /* on the command line it has no flag */
    bool is_local;    /* the API does not take it */
    bool may_repeat;  /* its argument's text then has a line for each value */
    bool takes_month; /* of a time: a month stands for its first day */
} Parameter;

typedef struct {
    Parameter parameter;
    char *text; /* NULL if it was not given */
    bool is_default;
    bool is_wrong; /* the call's error is about this argument */
    union {
        bool is_on;
        int64_t count;
        int choice;
        WrittenTime time;
        Month month;
        const Zone *zone;
        const Language *language;
        PublicKey public_key;
    };
} Argument;

/* Fails with ERROR_USAGE, and a message that calls the parameter by this label. */
MUST_USE bool argument_set(Argument *argument, const char *label, const char *text, GError **error);

/* What help shows in place of the value, such as TIME or table|csv|json. The caller frees it. */
char *parameter_placeholder(const Parameter *parameter);
