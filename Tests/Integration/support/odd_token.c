// A PKCS#11 module that passes calls to the one that REAL_MODULE names, with the habits that its environment asks for:
//
//   TOKEN_LIKE=cloudhsm   takes CKA_PRIVATE and CKA_SENSITIVE only if true
//   TOKEN_LIKE=yubihsm    takes a CKA_ID of two bytes and a label of 40 at most
//   TOKEN_LIKE=miser      derives no secret
//   TOKEN_LIKE=liar       gives a wrong secret
//   TOKEN_LIKE=vague      gives a general error for any login
//   STALL_IN=FUNCTION     that call does not return while the file STALL_WHILE exists
//   SECRETS=FILE          every secret that is read is appended to it
//
// With TOKEN_LIKE, it shows no object before a login. Like many real modules, it takes its own lock when it is unloaded.
#include <dlfcn.h>
#include <fcntl.h>
#include <p11-kit-1/p11-kit/pkcs11.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static CK_FUNCTION_LIST *real, own;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int is_logged_in;

static int is(const char *name, const char *value) { return getenv(name) && !strcmp(getenv(name), value); }

static void stall(const char *function) {
    if (!is("STALL_IN", function)) return;
    pthread_mutex_lock(&lock);
    while (access(getenv("STALL_WHILE"), F_OK) == 0) usleep(10000);
    pthread_mutex_unlock(&lock);
}

__attribute__((destructor)) static void unload(void) { pthread_mutex_lock(&lock); }

static int refuses(CK_ATTRIBUTE *template, CK_ULONG count) {
    for (CK_ATTRIBUTE *each = template; each < template + count; each++) {
        int must_be_true = each->type == CKA_PRIVATE || each->type == CKA_SENSITIVE;
        if (is("TOKEN_LIKE", "cloudhsm") && must_be_true && !*(CK_BBOOL *)each->pValue) return 1;
        CK_ULONG limit = each->type == CKA_ID ? 2 : each->type == CKA_LABEL ? 40 : ~0UL;
        if (is("TOKEN_LIKE", "yubihsm") && each->ulValueLen > limit) return 1;
    }
    return 0;
}

static CK_RV initialize(void *arguments) {
    stall("Initialize");
    return real->C_Initialize(arguments);
}

static CK_RV finalize(void *reserved) {
    stall("Finalize");
    return real->C_Finalize(reserved);
}

static CK_RV describe(CK_SLOT_ID slot, CK_TOKEN_INFO *info) {
    CK_RV result = real->C_GetTokenInfo(slot, info);
    if (getenv("TOKEN_LIKE")) memcpy(info->model, "odd token       ", sizeof info->model);
    return result;
}

static CK_RV log_in(CK_SESSION_HANDLE session, CK_USER_TYPE user, unsigned char *pin, CK_ULONG length) {
    stall("Login");
    if (is("TOKEN_LIKE", "vague")) return CKR_GENERAL_ERROR;
    is_logged_in = 1;
    return real->C_Login(session, user, pin, length);
}

static CK_RV find(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE *objects, CK_ULONG room, CK_ULONG *found) {
    *found = 0;
    return getenv("TOKEN_LIKE") && !is_logged_in ? CKR_OK : real->C_FindObjects(session, objects, room, found);
}

static CK_RV generate(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_ATTRIBUTE *public, CK_ULONG public_count,
                      CK_ATTRIBUTE *private, CK_ULONG private_count, CK_OBJECT_HANDLE *one, CK_OBJECT_HANDLE *other) {
    if (refuses(public, public_count) || refuses(private, private_count)) return CKR_ATTRIBUTE_VALUE_INVALID;
    return real->C_GenerateKeyPair(session, mechanism, public, public_count, private, private_count, one, other);
}

static CK_RV derive(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key, CK_ATTRIBUTE *template,
                    CK_ULONG count, CK_OBJECT_HANDLE *secret) {
    if (is("TOKEN_LIKE", "miser")) return CKR_MECHANISM_PARAM_INVALID;
    if (refuses(template, count)) return CKR_ATTRIBUTE_VALUE_INVALID;
    return real->C_DeriveKey(session, mechanism, key, template, count, secret);
}

static CK_RV read_value(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE object, CK_ATTRIBUTE *attribute, CK_ULONG count) {
    if (attribute->type != CKA_VALUE) return real->C_GetAttributeValue(session, object, attribute, count);
    stall("GetAttributeValue");
    CK_RV result = real->C_GetAttributeValue(session, object, attribute, count);
    if (is("TOKEN_LIKE", "liar")) *(unsigned char *)attribute->pValue ^= 1;
    if (getenv("SECRETS")) {
        int file = open(getenv("SECRETS"), O_WRONLY | O_APPEND | O_CREAT, 0600);
        if (write(file, attribute->pValue, attribute->ulValueLen) < 0) abort();
        close(file);
    }
    return result;
}

CK_RV C_GetFunctionList(CK_FUNCTION_LIST **list) {
    stall("GetFunctionList");
    void *module = dlopen(getenv("REAL_MODULE"), RTLD_NOW);
    if (!module || ((CK_C_GetFunctionList)dlsym(module, "C_GetFunctionList"))(&real)) return CKR_GENERAL_ERROR;
    own = *real;
    own.C_Initialize = initialize;
    own.C_Finalize = finalize;
    own.C_GetTokenInfo = describe;
    own.C_Login = log_in;
    own.C_FindObjects = find;
    own.C_GenerateKeyPair = generate;
    own.C_DeriveKey = derive;
    own.C_GetAttributeValue = read_value;
    *list = &own;
    return CKR_OK;
}
