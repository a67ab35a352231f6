package io.jbtl.mpj;

import io.jbtl.bootstrap.launch.RankInitializer;
import io.jbtl.spi.BtlException;
import mpjdev.javampjdev.MPJDev;
import xdev.mxdev.MXDevice;

/** Installs jbtl's device before {@code main}, for a program that gives {@code MPI.Init} another device's name. */
public final class DeviceInstaller implements RankInitializer {
    @Override
    public void beforeMain() {
        if (!JbtlDevice.class.isAssignableFrom(MXDevice.class)) {
            throw new BtlException("put jbtl-mpj-device before MPJ Express's jar on the class path.");
        }
        if (ClassLoader.getSystemResource("org/apache/log4j/Logger.class") == null) {
            throw new BtlException("MPJ Express needs log4j 1.2: put its jar beside mpj.jar, or add it with -cp.");
        }
        MPJDev.dev = new JbtlDevice();
    }
}
