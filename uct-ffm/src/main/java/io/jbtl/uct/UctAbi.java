package io.jbtl.uct;

/** Where things lie in the C structs of UCX and libc, and the constants that stay inside the binding. */
final class UctAbi {
    private UctAbi() {}

    @C("offsetof(uct_component_attr_t, field_mask)")
    static final int COMPONENT_FIELD_MASK = 0;

    @C("offsetof(uct_component_attr_t, name)")
    static final int COMPONENT_NAME = 8;

    @C("offsetof(uct_component_attr_t, md_resource_count)")
    static final int COMPONENT_MD_RESOURCE_COUNT = 24;

    @C("offsetof(uct_component_attr_t, md_resources)")
    static final int COMPONENT_MD_RESOURCES = 32;

    @C("offsetof(uct_component_attr_t, flags)")
    static final int COMPONENT_FLAGS = 40;

    @C("UCT_COMPONENT_ATTR_FIELD_NAME | UCT_COMPONENT_ATTR_FIELD_FLAGS")
    static final int COMPONENT_FIELDS_IDENTITY = 9;

    @C("UCT_COMPONENT_ATTR_FIELD_MD_RESOURCE_COUNT")
    static final int COMPONENT_FIELD_MD_COUNT = 2;

    @C("UCT_COMPONENT_ATTR_FIELD_MD_RESOURCES")
    static final int COMPONENT_FIELD_MDS = 4;

    @C(value = "UCT_COMPONENT_FLAG_RKEY_PTR", since = 15)
    static final int COMPONENT_FLAG_RKEY_PTR = 2;

    @C("sizeof(uct_md_resource_desc_t)")
    static final int MD_RESOURCE_SIZE = 16;

    @C("offsetof(uct_md_resource_desc_t, md_name)")
    static final int MD_RESOURCE_NAME = 0;

    @C("offsetof(uct_md_attr_t, cap.max_alloc)")
    static final int MD_MAX_ALLOC = 0;

    @C("offsetof(uct_md_attr_t, cap.max_reg)")
    static final int MD_MAX_REG = 8;

    @C("offsetof(uct_md_attr_t, cap.flags)")
    static final int MD_FLAGS = 16;

    @C("offsetof(uct_md_attr_t, cap.reg_mem_types)")
    static final int MD_REG_MEM_TYPES = 24;

    @C("offsetof(uct_md_attr_t, cap.alloc_mem_types)")
    static final int MD_ALLOC_MEM_TYPES = 40;

    @C("offsetof(uct_md_attr_t, cap.access_mem_types)")
    static final int MD_ACCESS_MEM_TYPES = 48;

    @C("offsetof(uct_md_attr_t, rkey_packed_size)")
    static final int MD_RKEY_PACKED_SIZE = 88;

    @C("UCS_BIT(UCS_MEMORY_TYPE_HOST)")
    static final int HOST_MEMORY = 1;

    @C("sizeof(uct_tl_resource_desc_t)")
    static final int TL_SIZE = 52;

    @C("offsetof(uct_tl_resource_desc_t, tl_name)")
    static final int TL_NAME = 0;

    @C("offsetof(uct_tl_resource_desc_t, dev_name)")
    static final int TL_DEV_NAME = 10;

    @C("offsetof(uct_tl_resource_desc_t, dev_type)")
    static final int TL_DEV_TYPE = 44;

    @C("offsetof(uct_mem_alloc_params_t, field_mask)")
    static final int ALLOC_FIELD_MASK = 0;

    @C("offsetof(uct_mem_alloc_params_t, flags)")
    static final int ALLOC_FLAGS = 8;

    @C("offsetof(uct_mem_alloc_params_t, mds.mds)")
    static final int ALLOC_MDS = 32;

    @C("offsetof(uct_mem_alloc_params_t, mds.count)")
    static final int ALLOC_MD_COUNT = 40;

    @C("offsetof(uct_mem_alloc_params_t, name)")
    static final int ALLOC_NAME = 48;

    @C("UCT_MEM_ALLOC_PARAM_FIELD_FLAGS | UCT_MEM_ALLOC_PARAM_FIELD_MDS | UCT_MEM_ALLOC_PARAM_FIELD_NAME")
    static final int ALLOC_FIELDS = 25;

    @C("UCT_ALLOC_METHOD_MD")
    static final int ALLOC_METHOD_MD = 1;

    @C("UCT_MD_MEM_ACCESS_ALL")
    static final int MEM_ACCESS_ALL = 0x3e0;

    @C("offsetof(uct_allocated_memory_t, address)")
    static final int ALLOCATED_ADDRESS = 0;

    @C("offsetof(uct_allocated_memory_t, length)")
    static final int ALLOCATED_LENGTH = 8;

    @C("offsetof(uct_allocated_memory_t, memh)")
    static final int ALLOCATED_MEMH = 32;

    @C("offsetof(uct_rkey_bundle_t, rkey)")
    static final int BUNDLE_RKEY = 0;

    @C("UCS_ASYNC_MODE_THREAD_MUTEX")
    static final int ASYNC_MODE_THREAD_MUTEX = 2;

    @C("UCS_THREAD_MODE_SERIALIZED")
    static final int THREAD_MODE_SERIALIZED = 1;

    @C("offsetof(uct_worker_t, progress_q.fast_elems)")
    static final int WORKER_SLOTS = 0;

    @C("offsetof(ucs_callbackq_elem_t, cb)")
    static final int SLOT_CB = 0;

    @C("offsetof(ucs_callbackq_elem_t, arg)")
    static final int SLOT_ARG = 8;

    @C(value = "sizeof(ucs_callbackq_elem_t)", until = 15)
    static final int SLOT_SIZE_OLD = 24;

    @C(value = "sizeof(ucs_callbackq_elem_t)", since = 16)
    static final int SLOT_SIZE = 16;

    @C("offsetof(uct_iface_params_t, field_mask)")
    static final int IFACE_PARAM_FIELD_MASK = 0;

    @C("offsetof(uct_iface_params_t, open_mode)")
    static final int IFACE_PARAM_OPEN_MODE = 136;

    @C("offsetof(uct_iface_params_t, mode.device.tl_name)")
    static final int IFACE_PARAM_TL_NAME = 144;

    @C("offsetof(uct_iface_params_t, mode.device.dev_name)")
    static final int IFACE_PARAM_DEV_NAME = 152;

    @C("offsetof(uct_iface_params_t, err_handler_arg)")
    static final int IFACE_PARAM_ERR_HANDLER_ARG = 200;

    @C("offsetof(uct_iface_params_t, err_handler)")
    static final int IFACE_PARAM_ERR_HANDLER = 208;

    @C("UCT_IFACE_PARAM_FIELD_OPEN_MODE | UCT_IFACE_PARAM_FIELD_DEVICE")
    static final int IFACE_PARAM_FIELDS_DEVICE = 6;

    @C("UCT_IFACE_PARAM_FIELD_ERR_HANDLER_ARG | UCT_IFACE_PARAM_FIELD_ERR_HANDLER")
    static final int IFACE_PARAM_FIELDS_ERRORS = 192;

    @C("UCT_IFACE_OPEN_MODE_DEVICE")
    static final int OPEN_MODE_DEVICE = 1;

    @C("UCT_PROGRESS_SEND | UCT_PROGRESS_RECV")
    static final int PROGRESS_SEND_RECV = 3;

    @C("offsetof(uct_iface_attr_t, cap.put.max_short)")
    static final int ATTR_PUT_MAX_SHORT = 0;

    @C("offsetof(uct_iface_attr_t, cap.put.max_bcopy)")
    static final int ATTR_PUT_MAX_BCOPY = 8;

    @C("offsetof(uct_iface_attr_t, cap.put.min_zcopy)")
    static final int ATTR_PUT_MIN_ZCOPY = 16;

    @C("offsetof(uct_iface_attr_t, cap.put.max_zcopy)")
    static final int ATTR_PUT_MAX_ZCOPY = 24;

    @C("offsetof(uct_iface_attr_t, cap.get.max_short)")
    static final int ATTR_GET_MAX_SHORT = 56;

    @C("offsetof(uct_iface_attr_t, cap.get.max_bcopy)")
    static final int ATTR_GET_MAX_BCOPY = 64;

    @C("offsetof(uct_iface_attr_t, cap.get.min_zcopy)")
    static final int ATTR_GET_MIN_ZCOPY = 72;

    @C("offsetof(uct_iface_attr_t, cap.get.max_zcopy)")
    static final int ATTR_GET_MAX_ZCOPY = 80;

    @C("offsetof(uct_iface_attr_t, cap.am.max_short)")
    static final int ATTR_AM_MAX_SHORT = 112;

    @C("offsetof(uct_iface_attr_t, cap.am.max_bcopy)")
    static final int ATTR_AM_MAX_BCOPY = 120;

    @C("offsetof(uct_iface_attr_t, cap.am.min_zcopy)")
    static final int ATTR_AM_MIN_ZCOPY = 128;

    @C("offsetof(uct_iface_attr_t, cap.am.max_zcopy)")
    static final int ATTR_AM_MAX_ZCOPY = 136;

    @C("offsetof(uct_iface_attr_t, cap.am.max_hdr)")
    static final int ATTR_AM_MAX_HDR = 160;

    @C("offsetof(uct_iface_attr_t, cap.atomic32.op_flags)")
    static final int ATTR_ATOMIC32_OP_FLAGS = 264;

    @C("offsetof(uct_iface_attr_t, cap.atomic32.fop_flags)")
    static final int ATTR_ATOMIC32_FOP_FLAGS = 272;

    @C("offsetof(uct_iface_attr_t, cap.atomic64.op_flags)")
    static final int ATTR_ATOMIC64_OP_FLAGS = 280;

    @C("offsetof(uct_iface_attr_t, cap.atomic64.fop_flags)")
    static final int ATTR_ATOMIC64_FOP_FLAGS = 288;

    @C("offsetof(uct_iface_attr_t, cap.flags)")
    static final int ATTR_FLAGS = 296;

    @C("offsetof(uct_iface_attr_t, cap.event_flags)")
    static final int ATTR_EVENT_FLAGS = 304;

    @C("offsetof(uct_iface_attr_t, device_addr_len)")
    static final int ATTR_DEVICE_ADDR_LEN = 312;

    @C("offsetof(uct_iface_attr_t, iface_addr_len)")
    static final int ATTR_IFACE_ADDR_LEN = 320;

    @C("offsetof(uct_iface_attr_t, ep_addr_len)")
    static final int ATTR_EP_ADDR_LEN = 328;

    @C("offsetof(uct_iface_attr_t, bandwidth.dedicated)")
    static final int ATTR_BANDWIDTH_DEDICATED = 480;

    @C("offsetof(uct_iface_attr_t, bandwidth.shared)")
    static final int ATTR_BANDWIDTH_SHARED = 488;

    @C("offsetof(uct_iface_attr_t, latency.c)")
    static final int ATTR_LATENCY = 496;

    @C("offsetof(uct_iface_attr_t, priority)")
    static final int ATTR_PRIORITY = 512;

    @C("offsetof(uct_iface_attr_t, dev_num_paths)")
    static final int ATTR_DEV_NUM_PATHS = 528;

    @C("offsetof(uct_ep_params_t, field_mask)")
    static final int EP_PARAM_FIELD_MASK = 0;

    @C("offsetof(uct_ep_params_t, iface)")
    static final int EP_PARAM_IFACE = 8;

    @C("offsetof(uct_ep_params_t, dev_addr)")
    static final int EP_PARAM_DEV_ADDR = 24;

    @C("offsetof(uct_ep_params_t, iface_addr)")
    static final int EP_PARAM_IFACE_ADDR = 32;

    @C("offsetof(uct_ep_params_t, path_index)")
    static final int EP_PARAM_PATH_INDEX = 104;

    @C("UCT_EP_PARAM_FIELD_PATH_INDEX")
    static final int EP_PARAM_FIELD_PATH_INDEX = 4096;

    @C("UCT_EP_PARAM_FIELD_IFACE")
    static final int EP_PARAM_FIELD_IFACE = 1;

    @C("UCT_EP_PARAM_FIELD_DEV_ADDR | UCT_EP_PARAM_FIELD_IFACE_ADDR")
    static final int EP_PARAM_FIELDS_ADDRESSES = 12;

    @C("sizeof(uct_iov_t)")
    static final int IOV_SIZE = 40;

    @C("offsetof(uct_iov_t, buffer)")
    static final int IOV_BUFFER = 0;

    @C("offsetof(uct_iov_t, length)")
    static final int IOV_LENGTH = 8;

    @C("offsetof(uct_iov_t, memh)")
    static final int IOV_MEMH = 16;

    @C("offsetof(uct_iov_t, count)")
    static final int IOV_COUNT = 32;

    @C("sizeof(uct_completion_t)")
    static final int COMPLETION_SIZE = 16;

    @C("offsetof(uct_completion_t, func)")
    static final int COMPLETION_FUNC = 0;

    @C("offsetof(uct_completion_t, count)")
    static final int COMPLETION_COUNT = 8;

    @C("offsetof(uct_completion_t, status)")
    static final int COMPLETION_STATUS = 12;

    @C("sizeof(struct pollfd)")
    static final int POLLFD_SIZE = 8;

    @C("offsetof(struct pollfd, fd)")
    static final int POLLFD_FD = 0;

    @C("offsetof(struct pollfd, events)")
    static final int POLLFD_EVENTS = 4;

    @C("POLLIN")
    static final short POLLIN = 1;

    @C("sizeof(struct timespec)")
    static final int TIMESPEC_SIZE = 16;

    @C("offsetof(struct timespec, tv_sec)")
    static final int TIMESPEC_SEC = 0;

    @C("offsetof(struct timespec, tv_nsec)")
    static final int TIMESPEC_NSEC = 8;

    @C("EFD_CLOEXEC | EFD_NONBLOCK")
    static final int EVENTFD_FLAGS = 0x80800;
}
