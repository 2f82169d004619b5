/* What goes to the standard error: complaints, and progress if that is a terminal. */
#ifndef SUM_REPORT_H
#define SUM_REPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Prints a line that starts with `name`, unless that is null. Only the name is escaped. */
void complain(const char *name, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* realloc(), but exits on failure. */
void *resize(void *memory, size_t count, size_t size);

/* Progress shows once the work has taken half a second. */
void progress_start(void);
void progress_next_file(void);
void progress_set_size(uint64_t size_of_file);
void progress_add(size_t bytes);
/* Call it before writing to the terminal. */
void progress_hide(void);

/* Ends a line of the standard output. Exits if that cannot be written. */
void end_line(void);
/* Closes the standard output. Exits if something was lost. */
void end_output(void);

#endif
