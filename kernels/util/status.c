#include "polymac.h"

const char *polymac_status_text(polymac_status status)
{
    switch (status) {
    case POLYMAC_OK:
        return "success";
    case POLYMAC_ERR_NULL:
        return "a pointer is null where data is needed";
    case POLYMAC_ERR_KEYING:
        return "the algorithm does not have this keying";
    case POLYMAC_ERR_KEY_SIZE:
        return "invalid key length";
    case POLYMAC_ERR_IV_SIZE:
        return "invalid iv length";
    case POLYMAC_ERR_IV_RANGE:
        return "the iv is 2^127 or more";
    case POLYMAC_ERR_IV_REFUSED:
        return "a one-time key takes no iv";
    case POLYMAC_ERR_TAG_SIZE:
        return "invalid tag length";
    case POLYMAC_ERR_NO_KEY:
        return "no key set";
    case POLYMAC_ERR_NO_IV:
        return "no iv set";
    case POLYMAC_ERR_KEY_USED:
        return "the one-time key is used up";
    case POLYMAC_ERR_IV_USED:
        return "the iv is used up";
    case POLYMAC_ERR_IV_REPEATED:
        return "the iv repeats that of the last tag";
    case POLYMAC_ERR_TOO_LONG:
        return "message too long";
    case POLYMAC_ERR_BUFFER:
        return "output buffer too small";
    case POLYMAC_ERR_MISMATCH:
        return "tag mismatch";
    case POLYMAC_ERR_TAG_LOST:
        return "the tag to check was rejected";
    case POLYMAC_ERR_ORDER:
        return "the call is out of order";
    case POLYMAC_ERR_NO_TAG:
        return "tag not set";
    case POLYMAC_ERR_ONE_TIME_KEY:
        return "a one-time key cannot be prepared";
    case POLYMAC_ERR_TWO_PASSES:
        return "the cipher needs all of the text in one call";
    }
    return "unknown status";
}
