#include "base/host.h"

#include "base/text.h"

#include <arpa/inet.h>

bool host_is_loopback(const char *host)
{
    struct in_addr address;
    return text_equal(host, "localhost") || text_equal(host, "::1") ||
           (inet_pton(AF_INET, host, &address) == 1 &&
            ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET);
}
