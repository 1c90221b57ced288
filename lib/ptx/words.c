#include "ptx/words.h"

#include <stdio.h>
#include <string.h>

int hd_ptx_value_of(const hd_ptx_choice *choices, const char *word, size_t length)
{
    for (; length && choices->word; choices++)
        if (*choices->word == *word && strlen(choices->word) == length &&
            !memcmp(choices->word, word, length))
            return choices->value;
    return -1;
}

hd_ptx_word_list hd_ptx_list_words(const hd_ptx_choice *choices)
{
    hd_ptx_word_list list = {""};
    for (; choices->word; choices++) {
        const size_t used = strlen(list.text);
        snprintf(list.text + used, sizeof list.text - used, "%s%s", used ? " " : "", choices->word);
    }
    return list;
}

bool hd_ptx_has_word(const char *words, const char *word, size_t length)
{
    for (;;) {
        const char *end = words;
        while (*end > ' ')
            end++;
        if ((size_t)(end - words) == length && !memcmp(words, word, length))
            return true;
        if (!*end)
            return false;
        words = end + 1;
    }
}
