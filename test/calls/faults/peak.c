/* Runs a command, and then prints the most memory that it had resident, in KiB. */
#define _POSIX_C_SOURCE 200809L

#include "support/require.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    TEST_REQUIRE(argc > 1);
    pid_t child = fork();
    if (child == 0) {
        execvp(argv[1], argv + 1);
        _exit(127);
    }
    int status = -1;
    struct rusage usage;
    TEST_REQUIRE(waitpid(child, &status, 0) == child && getrusage(RUSAGE_CHILDREN, &usage) == 0);
    printf("%ld\n", usage.ru_maxrss);
    return status != 0;
}
