/* What goes to the standard error: complaints, and progress if that is a terminal. */
#ifndef SUM_REPORT_H
#define SUM_REPORT_H

#include "polymac.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Prints a line that starts with `name`, unless that is null. Only the name is escaped. */
void complain(const char *name, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* realloc(), but exits on failure. */
void *resize(void *memory, size_t count, size_t size);
/* The same for an array that grows: it then has `*room` items, and at least `count`. */
void *reserve(void *memory, size_t *room, size_t count, size_t size);
/* For calls that cannot fail in this program. Exits if one does. */
void must(polymac_status status);

/* Progress shows once the work has taken half a second. */
void progress_start(void);
/* The size is 0 if it is not known. */
void progress_next_file(uint64_t size);
void progress_add(size_t bytes);
/* Call it before writing to the terminal. */
void progress_hide(void);

/* Ends a line of the standard output. Exits if that cannot be written. */
void end_line(void);
/* Closes the standard output. Exits if something was lost. */
void end_output(void);

#endif
