/* Looking up PTX's words. Where a word stands for a value, one row of a table holds both. */
#ifndef HD_PTX_WORDS_H
#define HD_PTX_WORDS_H

#include "util/base.h"

/* A table of these ends with a null word. */
typedef struct hd_ptx_choice {
    const char *word;
    int value; /* not negative */
} hd_ptx_choice;

/* A table for one use: HD_PTX_CHOICES({"and", HD_IR_AND}, {"or", HD_IR_OR}). */
#define HD_PTX_CHOICES(...) ((const hd_ptx_choice[]){__VA_ARGS__, {NULL, 0}})

/* The word's value, or -1. */
int hd_ptx_value_of(const hd_ptx_choice *choices, const char *word, size_t length);

/* The table's words, separated by spaces, for a message. */
typedef struct hd_ptx_word_list {
    char text[256];
} hd_ptx_word_list;
hd_ptx_word_list hd_ptx_list_words(const hd_ptx_choice *choices);

/* Whether a word is in a list separated by single spaces. */
bool hd_ptx_has_word(const char *words, const char *word, size_t length);

#endif
