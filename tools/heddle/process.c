#include "tools/heddle/process.h"

#include "util/process.h"

#include <fcntl.h>
#include <unistd.h>

bool hd_capture_output(char *const *command, hd_text *output)
{
    int channel[2];
    if (pipe2(channel, O_CLOEXEC))
        return false;
    pid_t child;
    const hd_process process = {.words = (const char *const *)command,
                                .redirections = {{channel[1], STDOUT_FILENO}}};
    bool started = !hd_process_start(&process, &child);
    close(channel[1]);
    bool complete = started && hd_text_read_fd(output, channel[0]);
    close(channel[0]);
    return started && hd_process_wait(child) == 0 && complete;
}
