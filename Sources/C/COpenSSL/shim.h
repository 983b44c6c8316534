// The direct hash functions are deprecated but kept in every OpenSSL 3. Their state is a plain value on the stack,
// and they reach RIPEMD-160 in 3.0.0 to 3.0.6, where EVP would need the legacy provider.
#define OPENSSL_SUPPRESS_DEPRECATED

#include <openssl/bn.h>
#include <openssl/crypto.h>
#include <openssl/ec.h>
#include <openssl/ecdsa.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/kdf.h>
#include <openssl/obj_mac.h>
#include <openssl/pem.h>
#include <openssl/ripemd.h>
#include <openssl/sha.h>
