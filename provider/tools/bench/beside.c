#define _POSIX_C_SOURCE 200809L /* readlink */

#include "beside.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool find_beside_program(char found[PATH_MAX], const char *path)
{
    char folder[PATH_MAX] = "";
    if (path[0] != '/' && readlink("/proc/self/exe", folder, sizeof folder - 1) > 0) {
        strrchr(folder, '/')[1] = '\0';
    }
    if ((folder[0] == '/' || path[0] == '/') &&
        snprintf(found, PATH_MAX, "%s%s", folder, path) < PATH_MAX && access(found, F_OK) == 0) {
        return true;
    }
    found[0] = '\0';
    return false;
}
