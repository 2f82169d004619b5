#define _DEFAULT_SOURCE /* getentropy */

#include "key.h"

#include "file.h"
#include "key_form.h"
#include "report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static pmp_keyfile key;
static macs keyed;
static bool has_started;
static polymac_mac of_text;
static bool has_text;

static void wipe_macs(void)
{
    if (has_started) {
        polymac_mac_wipe(&keyed.of_file);
        polymac_mac_wipe(&keyed.of_link);
        polymac_mac_wipe(&keyed.of_list);
    }
}

static void wipe_text(void)
{
    if (has_text) {
        polymac_mac_wipe(&of_text);
    }
}

static void wipe_all(void)
{
    pmp_keyfile_wipe(&key);
    wipe_macs();
    wipe_text();
}

/* Returns 0, or an errno. The key is written as bytes, since `openssl mac` 4.0 reads no hex. */
static int write_key(int file)
{
    key.bytes = resize(NULL, KEY_SIZE, 1);
    key.size = KEY_SIZE;
    do {
        if (getentropy(key.bytes, key.size) != 0) {
            return errno;
        }
    } while (key_form_weakness(key.bytes) != NULL); /* which includes all that would pass for hex */
    for (size_t done = 0; done < key.size;) {
        ssize_t size = write(file, key.bytes + done, key.size - done);
        if (size < 0) {
            return errno;
        }
        done += (size_t)size;
    }
    return fsync(file) == 0 ? 0 : errno;
}

bool key_create(const char *path)
{
    umask(S_IRWXG | S_IRWXO);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    if (file < 0) {
        complain(path, "%s%s", strerror(errno), errno == EEXIST ? ", and is left as it is" : "");
        return false;
    }
    int error = write_key(file);
    wipe_all();
    if (close(file) != 0 && error == 0) {
        error = errno;
    }
    if (error != 0) {
        unlink(path);
        complain(path, "cannot write the key: %s", strerror(error));
    }
    return error == 0;
}

static void check_source(const char *path, bool warns)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        return;
    }
    if (file_is_open_as(&status, STDIN_FILENO)) {
        file_take_input("the key");
    }
    if (warns && S_ISREG(status.st_mode) && (status.st_mode & (S_IRGRP | S_IROTH)) != 0) {
        complain(path, "WARNING: others may read this key, and so forge lists: chmod 600 it");
    }
}

bool key_load(const char *path, bool must_be_random, bool warns)
{
    atexit(wipe_all);
    if (!pmp_keyfile_read(&key, path)) {
        complain(path, "cannot read the key: %s", key.cause);
        return false;
    }
    if (key.size != KEY_SIZE) {
        const char *mistake = key_form_mistake(&key);
        complain(path, "a key has 32 bytes or 64 hex digits, but this file has %zu %s%s%s",
                 key.is_hex ? 2 * key.size : key.size, key.is_hex ? "hex digits" : "bytes",
                 mistake != NULL ? "; " : "", mistake != NULL ? mistake : "");
        return false;
    }
    const char *weakness = must_be_random ? key_form_weakness(key.bytes) : NULL;
    if (weakness != NULL) {
        complain(path,
                 "this key is %s, which can be guessed: make one with --new-key. "
                 "It still checks old lists",
                 weakness);
        return false;
    }
    check_source(path, warns);
    return true;
}

static void start(polymac_mac *mac, const polymac_algorithm *algorithm, const char *iv)
{
    polymac_mac_init(mac, algorithm, POLYMAC_BACKEND_AUTO);
    must(polymac_mac_set_keying(mac, POLYMAC_KEYING_ENCRYPTED));
    must(polymac_mac_set_key(mac, key.bytes, key.size));
    must(polymac_mac_set_iv(mac, iv, strlen(iv)));
}

macs *macs_start(const polymac_algorithm *algorithm)
{
    wipe_macs();
    start(&keyed.of_file, algorithm, "");
    start(&keyed.of_link, algorithm, "link"); /* so that no file's tag can stand for a link's */
    start(&keyed.of_list, algorithm, "");
    has_started = true;
    return &keyed;
}

polymac_mac *mac_of_text(void)
{
    wipe_text();
    start(&of_text, polymac_algorithm_find(DEFAULT_ALGORITHM), "text");
    has_text = true;
    return &of_text;
}
