package io.jbtl.cli.api;

import java.util.List;

/** Whose package {@code mpi} comes first on a class path. */
public enum MpiPackage {
    ABSENT(MpiApi.NONE),
    /** None of the libraries below, whatever its classes are called. */
    USERS_OWN(MpiApi.NONE),
    JBTL_MPIJAVA(MpiApi.MPIJAVA),
    JBTL_OPENMPI(MpiApi.OPENMPI),
    /** MPJ Express, FastMPJ or the original mpiJava. */
    FOREIGN_MPIJAVA(MpiApi.MPIJAVA),
    FOREIGN_OPENMPI(MpiApi.OPENMPI);

    static final String MAIN_CLASS = "mpi/MPI";

    /** The device layers of MPJ Express and FastMPJ, and mpiJava's native method. */
    private static final List<String> MPIJAVA_SIGNS = List.of("mpjdev/", "mpjbuf/", "xdev/", "InitNative");

    final MpiApi api;

    MpiPackage(MpiApi api) {
        this.api = api;
    }

    public static MpiPackage on(ClassPath path) {
        ClassPath.Entry entry = path.find(MAIN_CLASS + ".class");
        if (entry == null) {
            return ABSENT;
        }
        ConstantPool pool = ConstantPool.of(entry.read(MAIN_CLASS + ".class"));
        if (pool.strings().contains("Init_jni")) {
            return FOREIGN_OPENMPI;
        }
        for (MpiPackage ours : List.of(JBTL_MPIJAVA, JBTL_OPENMPI)) {
            if (entry.has("META-INF/jbtl/" + ours.api.word())) {
                return ours;
            }
        }
        for (String sign : MPIJAVA_SIGNS) {
            if (pool.mentions(sign)) {
                return FOREIGN_MPIJAVA;
            }
        }
        // FastMPJ's class MPI need not name its device layer itself.
        return entry.has("xxdev/Device.class") ? FOREIGN_MPIJAVA : USERS_OWN;
    }

    public boolean isForeign() {
        return this == FOREIGN_MPIJAVA || this == FOREIGN_OPENMPI;
    }

    public boolean isJbtls() {
        return this == JBTL_MPIJAVA || this == JBTL_OPENMPI;
    }
}
