package io.jbtl.mpj;

import io.jbtl.bootstrap.directory.JobDirectory;
import io.jbtl.bootstrap.pmix.PmixBootstrapFactory;
import io.jbtl.cli.UsageException;
import io.jbtl.cli.launch.EntryPoint;
import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.BootstrapFactory;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import mpjdev.javampjdev.MPJDev;
import xdev.mxdev.MXDevice;

/**
 * Runs an MPJ program as one rank: {@code MpjMain MAIN [ARGS]}. The program's {@code main} gets the three arguments
 * that {@code MPI.Init} expects, the rank, the number of ranks and the device's name, and then {@code ARGS}.
 *
 * <p>The JVM's main thread calls it. It holds no buffer.
 */
public final class MpjMain {
    private MpjMain() {}

    /** Throws what the program throws, or says that it left the job too early. */
    public static void main(String[] args) throws Throwable {
        if (args.length == 0) {
            throw new UsageException("name the program's main class.");
        }
        if (!JbtlDevice.class.isAssignableFrom(MXDevice.class)) {
            throw new UsageException("put jbtl-mpj-device before MPJ Express's jar on the class path.");
        }
        if (ClassLoader.getSystemResource("org/apache/log4j/Logger.class") == null) {
            throw new UsageException("MPJ Express needs log4j 1.2: put its jar beside mpj.jar, or add it with -cp.");
        }
        EntryPoint program = EntryPoint.find(args[0]);
        // This serves a program that gives MPI.Init a device's name of its own.
        MPJDev.dev = new JbtlDevice();

        Optional<Bootstrap> job = BootstrapFactory.openFirst();
        Stream<String> leading = Stream.of(
                        job.map(Bootstrap::rank).orElse(0),
                        job.map(Bootstrap::size).orElse(1),
                        "mxdev")
                .map(String::valueOf);
        AtomicBoolean threw = new AtomicBoolean();
        // After an exception, that is the cause, and the exit that follows it is not.
        Runnable watch = () -> job.filter(_ -> !threw.get()).ifPresent(EarlyExit::reportCallOfExit);
        if (System.getenv(JobDirectory.DIRECTORY_VARIABLE) == null) {
            PmixBootstrapFactory.beforeLeaving(watch);
        } else {
            Runtime.getRuntime().addShutdownHook(new Thread(watch, "jbtl-mpj-exit"));
        }
        try {
            program.run(Stream.concat(leading, Stream.of(args).skip(1)).toArray(String[]::new));
            EarlyExit.checkReturn();
        } catch (Throwable e) {
            threw.set(true);
            throw e;
        }
    }
}
