/* The network from which an API key was used, in a form that does not give the address away. */
#pragma once

#include "record/signing.h"

/* The key of a store's digests of networks. It follows from the signing key, which the database
 * does not have. */
Digest caller_network_key(const Signer *signer);

/* Takes an IP address, with or without a port, or the first of a forwarded list. Gives 12 hex
 * digits that are the same for all of a /24 of IPv4, or of a /48 of IPv6. The caller of a gateway
 * can write anything there, so other text gives empty text and is no error. */
ShortText caller_network_digest(const Digest *key, const char *address);
