/* Run by CMake: prints the folder in which the libcrypto that we build against looks for modules.
 */
#include <openssl/crypto.h>
#include <stdio.h>

int main(void)
{
    const char *folder = OPENSSL_info(OPENSSL_INFO_MODULES_DIR);
    return folder == NULL || fputs(folder, stdout) == EOF;
}
