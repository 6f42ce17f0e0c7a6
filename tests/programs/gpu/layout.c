/* Compiles only if prun's own declarations agree with NVIDIA's headers. KERNEL, COPY and MEMORY can
 * name any version of those records. */
#include <cupti.h>

#include "../../../sampler/gpu/cupti_abi.h"

#ifndef KERNEL
#define KERNEL CUpti_ActivityKernel9
#endif
#ifndef COPY
#define COPY CUpti_ActivityMemcpy5
#endif
#ifndef MEMORY
#define MEMORY CUpti_ActivityMemory3
#endif

#define SAME(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #ours)
#define FIELD(type, field, their_type, their_field)                        \
    SAME(offsetof(struct type, field), offsetof(their_type, their_field)); \
    SAME(sizeof(((struct type *)0)->field), sizeof(((their_type *)0)->their_field))
#define PLACE(type, their_type)                \
    FIELD(type, start, their_type, start);     \
    FIELD(type, end, their_type, end);         \
    FIELD(type, device, their_type, deviceId); \
    FIELD(type, stream, their_type, streamId)

PLACE(kernel_record, KERNEL);
FIELD(kernel_record, correlation, KERNEL, correlationId);
FIELD(kernel_record, name, KERNEL, name);
PLACE(transfer_record, COPY);
FIELD(transfer_record, copy_kind, COPY, copyKind);
FIELD(transfer_record, source_kind, COPY, srcKind);
FIELD(transfer_record, target_kind, COPY, dstKind);
FIELD(transfer_record, bytes, COPY, bytes);
FIELD(transfer_record, correlation, COPY, correlationId);
PLACE(transfer_record, CUpti_ActivityMemset4);
FIELD(transfer_record, bytes, CUpti_ActivityMemset4, bytes);
FIELD(transfer_record, correlation, CUpti_ActivityMemset4, correlationId);
PLACE(transfer_record, CUpti_ActivityMemcpyPtoP4);
FIELD(transfer_record, copy_kind, CUpti_ActivityMemcpyPtoP4, copyKind);
FIELD(transfer_record, bytes, CUpti_ActivityMemcpyPtoP4, bytes);
FIELD(transfer_record, peer_copys_correlation, CUpti_ActivityMemcpyPtoP4, correlationId);
FIELD(memory_record, operation, MEMORY, memoryOperationType);
FIELD(memory_record, memory_kind, MEMORY, memoryKind);
FIELD(memory_record, bytes, MEMORY, bytes);
FIELD(memory_record, device, MEMORY, deviceId);
FIELD(api_call, site, CUpti_CallbackData, callbackSite);
FIELD(api_call, correlation, CUpti_CallbackData, correlationId);

SAME(ERROR_HAS_SUBSCRIBER, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
SAME(FLUSH_FORCED, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
SAME(DOMAIN_DRIVER, CUPTI_CB_DOMAIN_DRIVER_API);
SAME(DOMAIN_RUNTIME, CUPTI_CB_DOMAIN_RUNTIME_API);
SAME(DOMAIN_RESOURCE, CUPTI_CB_DOMAIN_RESOURCE);
SAME(CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
SAME(AT_ENTRY, CUPTI_API_ENTER);
SAME(RECORD_COPY, CUPTI_ACTIVITY_KIND_MEMCPY);
SAME(RECORD_MEMSET, CUPTI_ACTIVITY_KIND_MEMSET);
SAME(RECORD_KERNEL, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
SAME(RECORD_PEER_COPY, CUPTI_ACTIVITY_KIND_MEMCPY2);
SAME(RECORD_MEMORY, CUPTI_ACTIVITY_KIND_MEMORY2);
SAME(COPY_HOST_TO_DEVICE, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD);
SAME(COPY_DEVICE_TO_HOST, CUPTI_ACTIVITY_MEMCPY_KIND_DTOH);
SAME(COPY_HOST_TO_ARRAY, CUPTI_ACTIVITY_MEMCPY_KIND_HTOA);
SAME(COPY_ARRAY_TO_HOST, CUPTI_ACTIVITY_MEMCPY_KIND_ATOH);
SAME(COPY_DEVICE_TO_DEVICE, CUPTI_ACTIVITY_MEMCPY_KIND_DTOD);
SAME(COPY_HOST_TO_HOST, CUPTI_ACTIVITY_MEMCPY_KIND_HTOH);
SAME(COPY_PEER_TO_PEER, CUPTI_ACTIVITY_MEMCPY_KIND_PTOP);
SAME(MEMORY_PAGEABLE, CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE);
SAME(MEMORY_DEVICE, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE);
SAME(MEMORY_ARRAY, CUPTI_ACTIVITY_MEMORY_KIND_ARRAY);
SAME(MEMORY_DEVICE_STATIC, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC);
SAME(MEMORY_ALLOCATED, CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION);
SAME(MEMORY_RELEASED, CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE);
