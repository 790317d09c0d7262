/* The catalogues of the text that is stored as a code with arguments. words.h renders them. */
#pragma once

typedef struct {
    const char *code;
    const char *template;
} Phrase;

/* Each ends with a NULL code. */
extern const Phrase english[], chinese[];
