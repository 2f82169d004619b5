/* Linked with the provider's own objects under --wrap, this reports each MAC update that it does.
 */
#include <polymac.h>
#include <stdio.h>

polymac_status __real_polymac_mac_update(polymac_mac *mac, const void *data, size_t size);

polymac_status __wrap_polymac_mac_update(polymac_mac *mac, const void *data, size_t size)
{
    fprintf(stderr, "polymac hashed %zu bytes\n", size);
    return __real_polymac_mac_update(mac, data, size);
}
