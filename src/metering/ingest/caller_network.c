#include "metering/ingest/caller_network.h"

#include <arpa/inet.h>

enum {
    IPV4_NETWORK_BYTES = 3,
    IPV6_NETWORK_BYTES = 6,
    IPV4_IN_IPV6_OFFSET = 12,
    DIGEST_DIGITS = 12,
};

Digest caller_network_key(const Signer *signer)
{
    return digest_of((Blob){signer->secret, sizeof signer->secret}, blob_of_text("networks"));
}

ShortText caller_network_digest(const Digest *key, const char *address)
{
    address += strspn(address, " [");
    g_autofree char *host = g_strndup(address, strcspn(address, ", ]%"));
    if (strchr(host, ':') == strrchr(host, ':'))
        host[strcspn(host, ":")] = '\0';
    bool is_ipv6 = strchr(host, ':');
    struct in6_addr parsed;
    if (inet_pton(is_ipv6 ? AF_INET6 : AF_INET, host, &parsed) != 1)
        return (ShortText){""};
    Blob network = !is_ipv6 ? (Blob){parsed.s6_addr, IPV4_NETWORK_BYTES}
                   : IN6_IS_ADDR_V4MAPPED(&parsed)
                       ? (Blob){parsed.s6_addr + IPV4_IN_IPV6_OFFSET, IPV4_NETWORK_BYTES}
                       : (Blob){parsed.s6_addr, IPV6_NETWORK_BYTES};
    ShortText digest = digest_format(digest_of(BLOB_OF(*key), network));
    digest.text[DIGEST_DIGITS] = '\0';
    return digest;
}
