/* NVTX3's ranges, in every form. */
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <unistd.h>

#include "../burn.h"

static void *end_range(void *id)
{
    nvtxRangeEnd(*(nvtxRangeId_t *)id);
    return NULL;
}

int main(void)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
    nvtxEventAttributes_t registered = {.version = NVTX_VERSION,
                                        .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                        .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                        .message.registered =
                                            nvtxDomainRegisterStringA(domain, "registered")};
    nvtxRangeId_t id = nvtxRangeStartA("across threads");
    for (int i = 0; i < 3; i++) {
        printf("%d", nvtxRangePushA("plain"));
        nvtxRangePushW(L"wide \u00e9\u20ac");
        nvtxDomainRangePushEx(domain, &registered);
        BURN(0.05);
        nvtxRangePop();
        nvtxDomainRangePop(domain);
        printf("%d", nvtxRangePop());
    }
    pthread_t thread;
    pthread_create(&thread, NULL, end_range, &id);
    return pthread_join(thread, NULL);
}
