/* One name for each function of a symbol table, whatever its aliases, and two names for two. */
#pragma once

#include "base/map.h"
#include "symbolize/source_frame.h"
#include "symbolize/symbol_table.h"

/* Joins the names of functions that have become one piece of code: "hot = rare". */
#define FOLDED_SEPARATOR " = "

/* Set the first three, and leave the rest zero. */
struct symbol_names {
    struct symbol_table table; /* owned */
    struct word_table *words;
    /* False for a runtime library, where all the names of an address are one function's. */
    bool tells_of_folding;
    struct map frame_numbers;
    source_frames frames;
    bool has_indexed_aliases;
    struct map alias_symbols; /* from an alias to 1 + the index of its symbol */
    struct map statics; /* which names occur in several source files; filled at the first need */
    uint32_t *next_namesakes; /* by 1 + the index of a symbol, likewise the next of its name */
};

/* The function at `address`, with only its name and aliases. The name is NULL if there is none. */
struct source_frame symbol_names_find(struct symbol_names *names, uint64_t address);
/* An inlined or specialised copy is called what the function is in its source. If that is an alias,
 * this gives the frame the name and the aliases that the function itself has. */
void symbol_names_resolve_alias(struct symbol_names *names, struct source_frame *frame);
/* If the table has other functions of the same name, this gives the frame of the function at
 * `address` its source file, and where that is not enough a number: "helper#2". */
void symbol_names_tell_apart(struct symbol_names *names, uint64_t address,
                             struct source_frame *frame);
void symbol_names_free(struct symbol_names *names);
