package io.jbtl.cli.threads;

import io.jbtl.cli.launch.CpuBinding;
import io.jbtl.cli.launch.LauncherLibc;
import io.jbtl.params.Params;

/**
 * Uses a core that would be idle while a shared JVM starts. Two things that every rank does are slow only the first time in a JVM: linking the
 * native call that binds it, and declaring the parameters. A thread does both once, while the others join the job and load the program.
 */
final class HeadStart {
    private HeadStart() {}

    /** Returns at once. {@code cpus} is the value of {@link SharedJvm#CPUS}, and is empty if the ranks are not bound. */
    static void begin(String cpus) {
        Thread.ofPlatform().daemon().name("jbtl-head-start").start(() -> {
            try {
                if (!cpus.isEmpty()) {
                    LauncherLibc.bindThisThread(CpuBinding.parseList(cpus.replace(';', ',')));
                }
                // It reads no value, since the program may still set some as system properties.
                var _ = Params.builder().isolated().build();
            } catch (RuntimeException | Error e) {
                // A rank meets the same fault, and reports it as its own.
            }
        });
    }
}
