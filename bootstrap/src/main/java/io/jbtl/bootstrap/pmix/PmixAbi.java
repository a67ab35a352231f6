package io.jbtl.bootstrap.pmix;

/** What we use of PMIx's binary interface on 64-bit Linux. A test checks every field against the C headers. */
final class PmixAbi {
    static final int PMIX_SUCCESS = 0;
    static final int PMIX_RANK_WILDCARD = 0xfffffffe;
    static final int PMIX_GLOBAL = 3;

    static final short PMIX_BOOL = 1;
    static final short PMIX_STRING = 3;
    static final short PMIX_INT = 6;
    static final short PMIX_UINT32 = 14;
    static final short PMIX_BYTE_OBJECT = 27;

    static final String PMIX_JOB_SIZE = "pmix.job.size";
    static final String PMIX_LOCAL_PEERS = "pmix.lpeers";
    static final String PMIX_HOSTNAME = "pmix.hname";
    static final String PMIX_COLLECT_DATA = "pmix.collect";
    static final String PMIX_IMMEDIATE = "pmix.immediate";
    static final String PMIX_TIMEOUT = "pmix.timeout";

    static final int PROC_SIZE = 260;
    static final int PROC_NSPACE = 0;
    static final int PROC_RANK = 256;

    static final int VALUE_SIZE = 32;
    static final int VALUE_TYPE = 0;
    static final int VALUE_DATA = 8;
    static final int VALUE_BYTE_COUNT = 16;

    static final int INFO_SIZE = 552;
    static final int INFO_KEY = 0;
    static final int INFO_VALUE = 520;

    private PmixAbi() {}
}
