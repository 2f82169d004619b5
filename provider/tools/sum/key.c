#define _DEFAULT_SOURCE /* getentropy */

#include "key.h"

#include "keyfile.h"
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

static void wipe_macs(void)
{
    if (has_started) {
        polymac_mac_wipe(&keyed.of_file);
        polymac_mac_wipe(&keyed.of_list);
    }
}

static void wipe_all(void)
{
    pmp_keyfile_wipe(&key);
    wipe_macs();
}

/*
 * Returns 0, or an errno. The key is written as bytes, since the `openssl mac` of 4.0 reads no hex.
 * All 32 would pass for hex or white space with a chance of 2^-102, and then be refused.
 */
static int write_key(int file)
{
    key.bytes = resize(NULL, KEY_SIZE, 1);
    key.size = KEY_SIZE;
    if (getentropy(key.bytes, key.size) != 0) {
        return errno;
    }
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

bool key_load(const char *path)
{
    atexit(wipe_all);
    if (!pmp_keyfile_read(&key, path)) {
        complain(path, "cannot read the key: %s", key.cause);
        return false;
    }
    if (key.size != KEY_SIZE) {
        complain(path, "a key has 32 bytes or 64 hex digits, but this file has %zu %s",
                 key.is_hex ? 2 * key.size : key.size, key.is_hex ? "hex digits" : "bytes");
        return false;
    }
    return true;
}

const polymac_algorithm *macs_algorithm(const char *name)
{
    const polymac_algorithm *found = polymac_algorithm_find(name);
    return found != NULL && polymac_algorithm_key_size(found, POLYMAC_KEYING_ENCRYPTED) == KEY_SIZE
               ? found
               : NULL;
}

void must(polymac_status status)
{
    if (status != POLYMAC_OK) {
        complain(NULL, "%s", polymac_status_text(status));
        exit(EXIT_FAILURE);
    }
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
    start(&keyed.of_list, algorithm, "list"); /* so that no file's tag can stand for a list's */
    has_started = true;
    return &keyed;
}
