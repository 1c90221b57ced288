#include "tools/heddle/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

bool hd_capture_output(char *const *command, hd_text *output)
{
    int channel[2], status = -1;
    if (pipe2(channel, O_CLOEXEC))
        return false;
    pid_t child;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    bool started = !posix_spawn_file_actions_adddup2(&actions, channel[1], STDOUT_FILENO) &&
                   !posix_spawn(&child, command[0], &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(channel[1]);
    bool complete = started && hd_text_read_fd(output, channel[0]);
    close(channel[0]);
    if (started)
        waitpid(child, &status, 0);
    return complete && status == 0;
}
