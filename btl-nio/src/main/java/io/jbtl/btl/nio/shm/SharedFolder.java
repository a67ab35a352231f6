package io.jbtl.btl.nio.shm;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.jbtl.spi.internal.RandomIds;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** A rank's folder of mapped files, which only its owner can enter. Files have numbers for names. Any thread may use it. */
public final class SharedFolder implements AutoCloseable {
    private static final String PREFIX = "jbtl-nio-";
    private static final int ZEROS = 64 << 10;

    /** A younger folder is never taken for abandoned. */
    private static final Duration SWEEP_AGE = Duration.ofHours(1);

    private final Path path;
    private final AtomicLong files = new AtomicLong();
    private final Thread atExit;

    private SharedFolder(Path path) {
        this.path = path;
        atExit = new Thread(this::deleteAfterHooks, "jbtl-nio-cleanup");
    }

    public static SharedFolder create(Path parent, String jobId) throws IOException {
        Path path = parent.resolve(prefixOf(jobId) + HexFormat.of().toHexDigits(RandomIds.next()));
        var folder = new SharedFolder(Files.createDirectory(path, ownerOnly(parent, "rwx------")));
        sweep(parent, Files.getOwner(path));
        try {
            Runtime.getRuntime().addShutdownHook(folder.atExit);
        } catch (IllegalStateException exiting) {
            // A shutdown hook of the program's has opened the layer, and will close it.
        }
        return folder;
    }

    /** The program's own shutdown hooks run beside this one and may still use the layer. The JVM deletes these files after all. */
    private void deleteAfterHooks() {
        File[] left = path.toFile().listFiles();
        path.toFile().deleteOnExit();
        for (File file : left == null ? new File[0] : left) {
            file.deleteOnExit();
        }
    }

    private static String prefixOf(String jobId) {
        return PREFIX + HexFormat.of().toHexDigits(jobId.hashCode()) + "-";
    }

    /** A system without POSIX permissions gives each user a temporary folder of their own. */
    private static FileAttribute<?>[] ownerOnly(Path parent, String permissions) {
        return parent.getFileSystem().supportedFileAttributeViews().contains("posix")
                ? new FileAttribute<?>[] {
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
                }
                : new FileAttribute<?>[0];
    }

    public String path() {
        return path.toString();
    }

    public static Path socketIn(String folder) {
        return Path.of(folder, "socket");
    }

    /** Makes a file of zeros, and returns its number. Writing them takes the room now: a page that found none later would crash the JVM. */
    public long createFile(long size) throws IOException {
        if (size > path.toFile().getUsableSpace()) {
            throw new IOException("there is no room for " + size + " bytes");
        }
        long number = files.incrementAndGet();
        Path file = Files.createFile(path.resolve(Long.toString(number)), ownerOnly(path, "rw-------"));
        // Unlike a channel, this stream is not closed by an interrupt.
        try (OutputStream out = new FileOutputStream(file.toFile())) {
            byte[] zeros = new byte[(int) Math.min(size, ZEROS)];
            for (long left = size; left > 0; left -= zeros.length) {
                out.write(zeros, 0, (int) Math.min(left, zeros.length));
            }
        } catch (IOException e) {
            deleteFile(number);
            throw e;
        }
        return number;
    }

    /** Maps a file of any rank's folder, which must have this size. An interrupt is kept for later. */
    public static MemorySegment map(String folder, long number, long size, Arena arena) throws IOException {
        boolean interrupted = false;
        try {
            while (true) {
                interrupted |= Thread.interrupted();
                try (FileChannel file = FileChannel.open(Path.of(folder, Long.toString(number)), READ, WRITE)) {
                    if (file.size() != size) {
                        throw new IOException(
                                "a file in " + folder + " has " + file.size() + " bytes, and not " + size);
                    }
                    return file.map(FileChannel.MapMode.READ_WRITE, 0, size, arena);
                } catch (ClosedByInterruptException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Removes a file's name, so that its memory goes with its last mapping. Where that must wait, {@link #close} does it. */
    public void deleteFile(long number) {
        path.resolve(Long.toString(number)).toFile().delete();
    }

    @Override
    public void close() {
        delete(path);
        try {
            Runtime.getRuntime().removeShutdownHook(atExit);
        } catch (IllegalStateException exiting) {
            // The hook finds nothing left.
        }
    }

    /** Removes what the killed ranks of a job that has ended have left. */
    public static void removeAllOf(Path parent, String jobId, UserPrincipal user) {
        for (Path folder : list(parent, prefixOf(jobId), user)) {
            delete(folder);
        }
    }

    /** Removes the old folders whose socket nobody listens on: those of ranks that were killed under another launcher. */
    private static void sweep(Path parent, UserPrincipal user) {
        for (Path folder : list(parent, PREFIX, user)) {
            Path socket = socketIn(folder.toString());
            long modified = socket.toFile().lastModified();
            if (modified != 0 && Instant.ofEpochMilli(modified).plus(SWEEP_AGE).isBefore(Instant.now())) {
                try (SocketChannel probe = SocketChannel.open(StandardProtocolFamily.UNIX)) {
                    probe.configureBlocking(false);
                    probe.connect(UnixDomainSocketAddress.of(socket));
                } catch (ConnectException refused) {
                    delete(folder);
                } catch (IOException e) {
                    // In doubt, it stays.
                }
            }
        }
    }

    /** Anyone can make an entry in the parent, so a link is not followed, and another user's folder is not touched. */
    private static List<Path> list(Path parent, String prefix, UserPrincipal user) {
        List<Path> folders = new ArrayList<>();
        String[] names = parent.toFile().list((_, name) -> name.startsWith(prefix));
        for (String name : names == null ? new String[0] : names) {
            Path folder = parent.resolve(name);
            try {
                if (Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)
                        && Files.getOwner(folder, LinkOption.NOFOLLOW_LINKS).equals(user)) {
                    folders.add(folder);
                }
            } catch (IOException gone) {
                // Its rank has just closed.
            }
        }
        return folders;
    }

    private static void delete(Path folder) {
        File[] files = folder.toFile().listFiles();
        for (File file : files == null ? new File[0] : files) {
            file.delete();
        }
        folder.toFile().delete();
    }
}
