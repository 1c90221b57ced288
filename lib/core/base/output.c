#include "core/base/output.h"

#include <stdio.h>

/* A GPU drops older output when its buffer fills. We print it early. */
enum { OUTPUT_LIMIT = 1 << 20 };

void hd_output_init(hd_output *output)
{
    *output = (hd_output){.lock = PTHREAD_MUTEX_INITIALIZER};
}

static void write_output(hd_output *output)
{
    fwrite(hd_text_string(&output->text), 1, output->text.length, stdout);
    hd_text_free(&output->text);
    output->text = (hd_text){0};
}

void hd_output_print(hd_output *output)
{
    if (!output->is_waiting)
        return;
    pthread_mutex_lock(&output->lock);
    write_output(output);
    fflush(stdout);
    output->is_waiting = false;
    pthread_mutex_unlock(&output->lock);
}

void hd_output_add(hd_output *output, const char *text, size_t length)
{
    pthread_mutex_lock(&output->lock);
    hd_text_append(&output->text, text, length);
    bool dropped = output->text.failed;
    if (dropped || output->text.length > OUTPUT_LIMIT)
        write_output(output);
    if (dropped)
        fwrite(text, 1, length, stdout);
    output->is_waiting = true;
    pthread_mutex_unlock(&output->lock);
}
