package io.jbtl.uct;

/** UCT's flags and enumerations, under their C names less the {@code UCT_}. */
public final class Uct {
    private Uct() {}

    @C("UCT_IFACE_FLAG_AM_SHORT")
    public static final long IFACE_FLAG_AM_SHORT = 1L;

    @C("UCT_IFACE_FLAG_AM_BCOPY")
    public static final long IFACE_FLAG_AM_BCOPY = 1L << 1;

    @C("UCT_IFACE_FLAG_AM_ZCOPY")
    public static final long IFACE_FLAG_AM_ZCOPY = 1L << 2;

    @C("UCT_IFACE_FLAG_PUT_SHORT")
    public static final long IFACE_FLAG_PUT_SHORT = 1L << 4;

    @C("UCT_IFACE_FLAG_PUT_BCOPY")
    public static final long IFACE_FLAG_PUT_BCOPY = 1L << 5;

    @C("UCT_IFACE_FLAG_PUT_ZCOPY")
    public static final long IFACE_FLAG_PUT_ZCOPY = 1L << 6;

    @C("UCT_IFACE_FLAG_GET_SHORT")
    public static final long IFACE_FLAG_GET_SHORT = 1L << 8;

    @C("UCT_IFACE_FLAG_GET_BCOPY")
    public static final long IFACE_FLAG_GET_BCOPY = 1L << 9;

    @C("UCT_IFACE_FLAG_GET_ZCOPY")
    public static final long IFACE_FLAG_GET_ZCOPY = 1L << 10;

    @C("UCT_IFACE_FLAG_ATOMIC_CPU")
    public static final long IFACE_FLAG_ATOMIC_CPU = 1L << 30;

    @C("UCT_IFACE_FLAG_ERRHANDLE_PEER_FAILURE")
    public static final long IFACE_FLAG_ERRHANDLE_PEER_FAILURE = 1L << 38;

    @C("UCT_IFACE_FLAG_EP_CHECK")
    public static final long IFACE_FLAG_EP_CHECK = 1L << 39;

    @C("UCT_IFACE_FLAG_CONNECT_TO_IFACE")
    public static final long IFACE_FLAG_CONNECT_TO_IFACE = 1L << 40;

    @C("UCT_IFACE_FLAG_CONNECT_TO_EP")
    public static final long IFACE_FLAG_CONNECT_TO_EP = 1L << 41;

    @C("UCT_IFACE_FLAG_EVENT_SEND_COMP")
    public static final long IFACE_FLAG_EVENT_SEND_COMP = 1L;

    @C("UCT_IFACE_FLAG_EVENT_RECV")
    public static final long IFACE_FLAG_EVENT_RECV = 1L << 1;

    @C("UCT_IFACE_FLAG_EVENT_FD")
    public static final long IFACE_FLAG_EVENT_FD = 1L << 3;

    @C("UCT_MD_FLAG_ALLOC")
    public static final long MD_FLAG_ALLOC = 1L;

    @C("UCT_MD_FLAG_REG")
    public static final long MD_FLAG_REG = 1L << 1;

    @C("UCT_MD_FLAG_NEED_MEMH")
    public static final long MD_FLAG_NEED_MEMH = 1L << 2;

    @C("UCT_MD_FLAG_NEED_RKEY")
    public static final long MD_FLAG_NEED_RKEY = 1L << 3;

    @C("UCT_MD_FLAG_RKEY_PTR")
    public static final long MD_FLAG_RKEY_PTR = 1L << 6;

    @C("UCT_DEVICE_TYPE_NET")
    public static final int DEVICE_TYPE_NET = 0;

    @C("UCT_DEVICE_TYPE_SHM")
    public static final int DEVICE_TYPE_SHM = 1;

    @C("UCT_DEVICE_TYPE_SELF")
    public static final int DEVICE_TYPE_SELF = 3;

    @C("UCT_ATOMIC_OP_ADD")
    public static final int ATOMIC_OP_ADD = 0;

    @C("UCT_ATOMIC_OP_AND")
    public static final int ATOMIC_OP_AND = 1;

    @C("UCT_ATOMIC_OP_OR")
    public static final int ATOMIC_OP_OR = 2;

    @C("UCT_ATOMIC_OP_XOR")
    public static final int ATOMIC_OP_XOR = 3;

    @C("UCT_ATOMIC_OP_SWAP")
    public static final int ATOMIC_OP_SWAP = 4;

    @C("UCT_ATOMIC_OP_CSWAP")
    public static final int ATOMIC_OP_CSWAP = 5;

    @C("UCT_EVENT_SEND_COMP")
    public static final int EVENT_SEND_COMP = 1;

    @C("UCT_EVENT_RECV")
    public static final int EVENT_RECV = 2;

    @C("UCT_FLUSH_FLAG_LOCAL")
    public static final int FLUSH_FLAG_LOCAL = 0;

    @C("UCT_FLUSH_FLAG_CANCEL")
    public static final int FLUSH_FLAG_CANCEL = 1;

    @C("UCT_AM_ID_MAX")
    public static final int AM_ID_MAX = 32;
}
