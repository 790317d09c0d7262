#include "platform/notify/link_request.h"

#include "platform/notify/attempt.h"

#include <arpa/inet.h>

enum {
    ADDRESS_BYTES_MAX = 248, /* With its prefix, it is a name in the audit log. */
    IPV6_NETWORK_BYTES = 8,
    MAPPED_IPV4_OFFSET = 12,
};

char *link_request_address(const char *text, GError **error)
{
    g_autofree char *plain = g_strstrip(text_narrow(text));
    g_autofree char *address = mail_address(plain, error);
    if (address && strlen(address) > ADDRESS_BYTES_MAX) {
        IGNORE_RESULT(fail(error, ERROR_INPUT, "the email address is longer than %d characters",
                           ADDRESS_BYTES_MAX));
        return NULL;
    }
    return address ? g_ascii_strdown(address, -1) : NULL;
}

static bool find_network(const char *address, ShortText *network)
{
    struct in6_addr bytes;
    if (inet_pton(AF_INET, address, &bytes) == 1)
        return inet_ntop(AF_INET, &bytes, network->text, sizeof network->text);
    if (inet_pton(AF_INET6, address, &bytes) != 1)
        return false;
    if (IN6_IS_ADDR_V4MAPPED(&bytes))
        return inet_ntop(AF_INET, bytes.s6_addr + MAPPED_IPV4_OFFSET, network->text,
                         sizeof network->text);
    memset(bytes.s6_addr + IPV6_NETWORK_BYTES, 0, sizeof bytes - IPV6_NETWORK_BYTES);
    return inet_ntop(AF_INET6, &bytes, network->text, sizeof network->text);
}

ShortText link_request_client(const char *peer, const char *forwarded_for, int64_t proxies)
{
    g_auto(GStrv) hops = g_strsplit(forwarded_for ? forwarded_for : "", ",", -1);
    int64_t count = g_strv_length(hops);
    ShortText network;
    if (proxies > 0 && proxies <= count &&
        find_network(g_strstrip(hops[count - proxies]), &network))
        return network;
    return find_network(peer, &network) ? network : text_excerpt(peer);
}
