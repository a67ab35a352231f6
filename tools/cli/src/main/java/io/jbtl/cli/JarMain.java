package io.jbtl.cli;

import io.jbtl.cli.api.ClassPath;
import io.jbtl.cli.api.Installation;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;

/** The main class of the archive's {@code jbtl.jar}, for systems without bash. It tells {@link Main} what the script would. */
public final class JarMain {
    private JarMain() {}

    public static void main(String[] args) throws URISyntaxException {
        Path lib = Path.of(JarMain.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI())
                .resolveSibling("");
        System.setProperty(Installation.LIB_PROPERTY, lib.toString());
        System.setProperty("java.class.path", ClassPath.join(ClassPath.expand(List.of(lib + "/*"))));
        Main.main(args);
    }
}
