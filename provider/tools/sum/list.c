#include "list.h"

#include "report.h"

#include <string.h>

const entry_word entry_words[] = {
    {ENTRY_LINK, "link "},       {ENTRY_STREAM, "stream "}, {ENTRY_TREE, "tree "},
    {ENTRY_FOLDER, "folder "},   {ENTRY_OTHER, "other "},   {ENTRY_UNREAD, "unread "},
    {ENTRY_EXCLUDE, "exclude "}, {ENTRY_FILE, NULL},
};

bool entry_has_tag(entry_kind kind)
{
    return kind == ENTRY_FILE || kind == ENTRY_LINK;
}

entry entry_next(const uint8_t **at)
{
    entry item = {.kind = (entry_kind) * (*at)++};
    if (entry_has_tag(item.kind)) {
        item.tag = *at;
        *at += TAG_SIZE;
    }
    item.name = (const char *)*at;
    *at += strlen(item.name) + 1;
    return item;
}

const polymac_algorithm *list_algorithm(const char *name)
{
    const polymac_algorithm *found = polymac_algorithm_find(name);
    return found != NULL && polymac_algorithm_key_size(found, POLYMAC_KEYING_ENCRYPTED) != 0 ? found
                                                                                             : NULL;
}

/* ---- The text ---- */

static void print_tag(FILE *out, const uint8_t tag[TAG_SIZE])
{
    static const char digits[] = "0123456789abcdef";
    char text[2 * TAG_SIZE];
    for (size_t i = 0; i < TAG_SIZE; i++) {
        text[2 * i] = digits[tag[i] >> 4];
        text[2 * i + 1] = digits[tag[i] & 15];
    }
    fwrite(text, 1, sizeof text, out);
}

void list_print_start(FILE *out, int format, const polymac_algorithm *algorithm)
{
    fprintf(out, LIST_FIRST_LINE "%d %s", format, polymac_algorithm_name(algorithm));
}

void list_print_entry(FILE *out, entry item, name_form form)
{
    if (item.kind != ENTRY_FILE) {
        const entry_word *known = entry_words;
        while (known->kind != item.kind) {
            known++;
        }
        fprintf(out, LIST_OWN_LINE "%s", known->word);
    } else if (name_has_escapes(item.name, form)) {
        fputc('\\', out);
    }
    if (item.tag != NULL) {
        print_tag(out, item.tag);
        fputs("  ", out);
    }
    name_print(out, item.name, form);
}

void list_print_end(FILE *out, const uint8_t tag[TAG_SIZE])
{
    fputs(LIST_LAST_LINE, out);
    print_tag(out, tag);
}

/* ---- The message ---- */

void list_cover_start(polymac_mac *mac, int format, const polymac_algorithm *algorithm)
{
    /* No file's tag, and no tag of the other format, can stand for this one. */
    const char *iv = format == 1 ? "list" : "list2";
    must(polymac_mac_set_iv(mac, iv, strlen(iv)));
    if (format != 1) {
        const char *name = polymac_algorithm_name(algorithm);
        must(polymac_mac_update(mac, &(uint8_t){(uint8_t)format}, 1));
        must(polymac_mac_update(mac, name, strlen(name) + 1));
    }
}

void list_cover_entry(polymac_mac *mac, int format, entry item)
{
    if (format != 1) {
        must(polymac_mac_update(mac, &(uint8_t){(uint8_t)item.kind}, 1));
    }
    if (item.tag != NULL) {
        must(polymac_mac_update(mac, item.tag, TAG_SIZE));
    }
    must(polymac_mac_update(mac, item.name, strlen(item.name) + 1));
}
