#include "name.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static const char escaped[] = "\\\n\r";
static const char letters[] = "\\nr";

/* Unicode's control codes, line separators, and marks that reorder text. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

/* The size of the UTF-8 character here, or 0 if there is none that is safe to show. */
static size_t showable_size(const unsigned char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0x80) {
        return !is_control(text[0]);
    }
    if (text[0] < 0xc0 || text[0] > 0xf4) {
        return 0;
    }
    size_t size = text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
    uint32_t code = text[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if (text[i] >> 6 != 2) {
            return 0;
        }
        code = code << 6 | (text[i] & 0x3fU);
    }
    return code >= least[size] && !is_control(code) ? size : 0;
}

/* The bytes before the first that needs an escape. */
static size_t plain_size(const char *name, name_form form)
{
    if (form == NAME_STORED) {
        return strcspn(name, escaped);
    }
    size_t size = 0;
    for (size_t next = 1; next != 0 && name[size] != '\\'; size += next) {
        bool is_ascii = name[size] >= ' ' && name[size] <= '~';
        next = is_ascii ? 1 : showable_size((const unsigned char *)name + size);
    }
    return size;
}

bool name_has_escapes(const char *name, name_form form)
{
    return name[plain_size(name, form)] != '\0';
}

void name_print(FILE *out, const char *name, name_form form)
{
    for (;; name++) {
        size_t size = plain_size(name, form);
        fwrite(name, 1, size, out);
        name += size;
        if (*name == '\0') {
            return;
        }
        const char *known = strchr(escaped, *name);
        if (known != NULL) {
            fprintf(out, "\\%c", letters[known - escaped]);
        } else {
            fprintf(out, "\\x%02x", (unsigned char)*name);
        }
    }
}

bool name_unescape(char *name)
{
    char *to = name;
    for (const char *from = name; *from != '\0'; from++) {
        if (*from != '\\') {
            *to++ = *from;
            continue;
        }
        from++;
        if (*from != '\0' && strchr(letters, *from) != NULL) {
            *to++ = escaped[strchr(letters, *from) - letters];
        } else if (*from == 'x' && isxdigit((unsigned char)from[1]) &&
                   isxdigit((unsigned char)from[2]) && strncmp(from, "x00", 3) != 0) {
            *to++ = (char)strtoul((char[]){from[1], from[2], '\0'}, NULL, 16);
            from += 2;
        } else {
            return false;
        }
    }
    *to = '\0';
    return true;
}

size_t name_trimmed_size(const char *name)
{
    size_t size = strlen(name);
    while (size != 0 && name[size - 1] == '/') {
        size--;
    }
    return size;
}
