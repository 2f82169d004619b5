/* Tells the user what would be right. The library is asked, so no algorithm is named here. */
#include "mac_error.h"

#include "error.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_IV_SIZE = 64,
    MAX_KEY_SIZE = PMP_KEYFILE_MAX_SIZE / 2, /* what a key file can hold in hex */
    MAX_CHOICES = MAX_IV_SIZE + 1
};

typedef struct phrase {
    char text[64];
} phrase;

/* Adds item `index` of `count` to a list such as "a, b or c". */
static void add_item(phrase *list, size_t index, size_t count, const char *item)
{
    const char *separator = index + 1 == count ? " or " : ", ";
    size_t used = strlen(list->text);
    (void)snprintf(list->text + used, sizeof list->text - used, "%s%s", index == 0 ? "" : separator,
                   item);
}

/* Such as "32", "12 or 24" or "1 to 16". */
static phrase valid_sizes(const pmp_mac_kind *mac, polymac_keying keying, pmp_validator *validate,
                          size_t limit)
{
    static const unsigned char zeros[MAX_KEY_SIZE];
    unsigned short sizes[MAX_CHOICES];
    size_t count = 0;
    for (size_t size = 0; size <= limit && size <= sizeof zeros && count < MAX_CHOICES; size++) {
        if (validate(mac->algorithm, keying, zeros, size) == POLYMAC_OK) {
            sizes[count++] = (unsigned short)size;
        }
    }
    phrase list = {""};
    if (count > 2 && sizes[count - 1] == sizes[0] + count - 1) {
        (void)snprintf(list.text, sizeof list.text, "%d to %d", sizes[0], sizes[count - 1]);
        return list;
    }
    for (size_t i = 0; i < count; i++) {
        char number[8];
        (void)snprintf(number, sizeof number, "%d", sizes[i]);
        add_item(&list, i, count, number);
    }
    return list;
}

static phrase key_sizes(const pmp_mac_kind *mac, polymac_keying keying)
{
    return valid_sizes(mac, keying, polymac_algorithm_check_key,
                       polymac_algorithm_key_size(mac->algorithm, keying));
}

static phrase iv_sizes(const pmp_mac_kind *mac, polymac_keying keying)
{
    return valid_sizes(mac, keying, polymac_algorithm_check_iv, MAX_IV_SIZE);
}

static phrase valid_keyings(const pmp_mac_kind *mac)
{
    const char *names[POLYMAC_KEYING_ENCRYPTED];
    size_t count = 0;
    for (polymac_keying keying = POLYMAC_KEYING_NONCE; keying <= POLYMAC_KEYING_ENCRYPTED;
         keying++) {
        if (polymac_algorithm_key_size(mac->algorithm, keying) != 0) {
            names[count++] = polymac_keying_name(keying);
        }
    }
    phrase list = {""};
    for (size_t i = 0; i < count; i++) {
        add_item(&list, i, count, names[i]);
    }
    return list;
}

/* Such as "VMAC-64" or "4-HASH1271 with keying raw". */
static phrase subject(const pmp_mac_kind *mac, polymac_keying keying)
{
    phrase who;
    const char *name = polymac_keying_name(keying);
    (void)snprintf(who.text, sizeof who.text, "%s%s%s", polymac_algorithm_name(mac->algorithm),
                   name != NULL ? " with keying " : "", name != NULL ? name : "");
    return who;
}

#define EXPLAIN(...) PMP_RAISE(mac->core, status, __VA_ARGS__)

int pmp_mac_explain(const pmp_mac_kind *mac, polymac_keying keying, polymac_status status,
                    size_t size)
{
    polymac_clear_registers();
    const char *name = polymac_algorithm_name(mac->algorithm);
    switch (status) {
    case POLYMAC_ERR_NULL:
        return EXPLAIN("%s was given a null pointer to %zu bytes", name, size);
    case POLYMAC_ERR_KEYING:
        return keying == POLYMAC_KEYING_DEFAULT
                   ? EXPLAIN("%s has no choice of keying: leave 'keying' out", name)
                   : EXPLAIN("the keying of %s is %s", name, valid_keyings(mac).text);
    case POLYMAC_ERR_KEY_SIZE:
        return EXPLAIN("%s needs a key of %s bytes, not %zu (hexkey takes two digits a byte)",
                       subject(mac, keying).text, key_sizes(mac, keying).text, size);
    case POLYMAC_ERR_NO_KEY:
        return EXPLAIN("%s needs a key of %s bytes: set 'key' (-macopt hexkey:HEX)%s",
                       subject(mac, keying).text, key_sizes(mac, keying).text,
                       pmp_is_drop_in(mac->algorithm) ? "" : " or 'keyfile'");
    case POLYMAC_ERR_KEY_USED:
        return EXPLAIN("%s needs a new key for every message", subject(mac, keying).text);
    case POLYMAC_ERR_IV_SIZE:
        return EXPLAIN("%s needs a nonce of %s bytes, not %zu (hexiv takes two digits a byte)",
                       name, iv_sizes(mac, keying).text, size);
    case POLYMAC_ERR_NO_IV:
        return EXPLAIN("%s needs a nonce of %s bytes, new for every message: set 'iv' "
                       "(-macopt hexiv:HEX)",
                       name, iv_sizes(mac, keying).text);
    case POLYMAC_ERR_IV_RANGE:
        return EXPLAIN("%s needs the top bit of a 16-byte nonce to be clear", name);
    case POLYMAC_ERR_IV_REFUSED:
        return EXPLAIN("%s has no nonce: leave 'iv' (hexiv) out, and use a new key for every "
                       "message",
                       subject(mac, keying).text);
    case POLYMAC_ERR_IV_USED:
        return EXPLAIN("%s needs a new 'iv' for every message", name);
    case POLYMAC_ERR_ORDER:
        return EXPLAIN("the message has ended: call init to start the next");
    case POLYMAC_ERR_IV_REPEATED:
        return EXPLAIN("two tags under one nonce let others forge %s tags: use a new 'iv', or set "
                       "'tag' to verify",
                       name);
    case POLYMAC_ERR_TAG_SIZE:
        return EXPLAIN("a tag of %s has %zu bytes, not %zu", name, mac->tag_size, size);
    case POLYMAC_ERR_TAG_LOST:
        return EXPLAIN("a call that set 'tag' failed, so the message is not verified: set a valid "
                       "'tag' and start it again");
    case POLYMAC_ERR_NO_TAG:
        return EXPLAIN("the last final checked a 'tag', so this one must too: set 'tag' for each "
                       "message, or set the key again to sign");
    case POLYMAC_ERR_MISMATCH:
        return EXPLAIN("the message, key, iv or tag is not the sender's: do not trust the message");
    case POLYMAC_ERR_TOO_LONG:
        return EXPLAIN("a message of %s has at most 2^48 bytes", name);
    case POLYMAC_ERR_BUFFER:
        return EXPLAIN("%s needs room for %zu bytes, not %zu", name, mac->tag_size, size);
    default:
        return EXPLAIN("in %s", name);
    }
}

int pmp_mac_explain_keyfile(const pmp_mac_kind *mac, polymac_keying keying, const char *path,
                            const pmp_keyfile *key)
{
    return PMP_RAISE(mac->core, POLYMAC_ERR_KEY_SIZE,
                     "%s needs a key of %s bytes, and key file '%s' has %zu (%s)",
                     subject(mac, keying).text, key_sizes(mac, keying).text, path, key->size,
                     key->is_hex ? "as hex, two digits a byte"
                                 : "as bytes, since it is not all hex");
}
