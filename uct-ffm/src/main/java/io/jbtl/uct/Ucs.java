package io.jbtl.uct;

/**
 * The values of {@code ucs_status_t}. Errors are negative; {@link #ERR_NO_RESOURCE} means "nothing done, try again".
 */
public final class Ucs {
    private Ucs() {}

    @C("UCS_OK")
    public static final int OK = 0;

    @C("UCS_INPROGRESS")
    public static final int INPROGRESS = 1;

    @C("UCS_ERR_NO_RESOURCE")
    public static final int ERR_NO_RESOURCE = -2;

    @C("UCS_ERR_IO_ERROR")
    public static final int ERR_IO_ERROR = -3;

    @C("UCS_ERR_NO_MEMORY")
    public static final int ERR_NO_MEMORY = -4;

    @C("UCS_ERR_INVALID_PARAM")
    public static final int ERR_INVALID_PARAM = -5;

    @C("UCS_ERR_UNREACHABLE")
    public static final int ERR_UNREACHABLE = -6;

    @C("UCS_ERR_INVALID_ADDR")
    public static final int ERR_INVALID_ADDR = -7;

    @C("UCS_ERR_NO_ELEM")
    public static final int ERR_NO_ELEM = -12;

    @C("UCS_ERR_NO_DEVICE")
    public static final int ERR_NO_DEVICE = -14;

    @C("UCS_ERR_BUSY")
    public static final int ERR_BUSY = -15;

    @C("UCS_ERR_CANCELED")
    public static final int ERR_CANCELED = -16;

    @C("UCS_ERR_UNSUPPORTED")
    public static final int ERR_UNSUPPORTED = -22;

    @C("UCS_ERR_NOT_CONNECTED")
    public static final int ERR_NOT_CONNECTED = -24;

    /** UCX's own words for a status. */
    public static String describe(int status) {
        return RawMemory.string(Ucx.call("ucs_status_string", status));
    }
}
