#ifndef SUM_FILE_H
#define SUM_FILE_H

#include "polymac.h"

/* Starts a message, and adds a file's bytes; `-` is the standard input. Returns 0, or an errno. */
int file_absorb(polymac_mac *mac, const char *name);

#endif
