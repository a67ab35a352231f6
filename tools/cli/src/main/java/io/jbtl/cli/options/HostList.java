package io.jbtl.cli.options;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.jbtl.cli.UsageException;
import io.jbtl.mpi.Mpi;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The machines that {@code --host}, {@code --hostfile} and {@code -machinesfile} name. */
public final class HostList {
    private static final int MAX_FILE_BYTES = 1 << 20;
    private static final Pattern HOST = Pattern.compile(
            "(?<name>\\w[\\w.@-]*|[\\p{XDigit}:]*:[\\p{XDigit}:]*:[\\p{XDigit}:]*)(?::(?<count>[1-9]\\d{0,4}))?"
                    + "(?:\\s+(?:slots|cpu|count)\\s*=\\s*(?<slots>[1-9]\\d{0,4})|\\s+max[-_]slots\\s*=\\s*\\d+){0,2}");

    private final Map<String, Integer> slots = new LinkedHashMap<>();
    private boolean countsSlots;

    private HostList() {}

    public static HostList of(LaunchLine line) throws IOException {
        var hosts = new HostList();
        for (String list : line.all(LaunchOption.HOST)) {
            for (String item : list.split(",", -1)) {
                hosts.add(item.strip(), "--host");
            }
        }
        for (String file : line.all(LaunchOption.HOST_FILE)) {
            hosts.read(Path.of(file));
        }
        if (hosts.slots.isEmpty()) {
            throw new UsageException("the host file " + line.last(LaunchOption.HOST_FILE) + " names no machine.");
        }
        return hosts;
    }

    private void read(Path file) throws IOException {
        if (!Files.isReadable(file) || Files.isDirectory(file)) {
            throw new UsageException("cannot read the host file " + file.toAbsolutePath() + ".");
        }
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(MAX_FILE_BYTES + 1);
        }
        if (bytes.length > MAX_FILE_BYTES) {
            throw new UsageException("the host file " + file + " is over " + (MAX_FILE_BYTES >> 20) + " MiB.");
        }
        boolean wide = bytes.length > 1 && (bytes[0] & 0xfe) == 0xfe && (bytes[1] & 0xfe) == 0xfe;
        String text =
                new String(bytes, wide ? UTF_16 : UTF_8).replace("\uFEFF", "").replace('\u00A0', ' ');
        int number = 0;
        for (String row : text.lines().toList()) {
            number++;
            String item = row.replaceFirst("#.*", "").strip();
            if (!item.isEmpty()) {
                add(item, file + ":" + number);
            }
        }
    }

    private void add(String item, String place) {
        Matcher host = HOST.matcher(item);
        if (!host.matches()) {
            throw new UsageException(place + ": '" + item + "' is none of NAME, NAME:SLOTS and NAME slots=SLOTS.");
        }
        String count = host.group("slots") != null ? host.group("slots") : host.group("count");
        countsSlots |= count != null;
        slots.merge(host.group("name"), count == null ? 1 : Integer.parseInt(count), Integer::sum);
    }

    /** Each machine with its number of slots. A name with no count has one slot for each time that it is given. */
    public Map<String, Integer> slots() {
        return slots;
    }

    /** Whether the user gave a count for any machine. */
    public boolean countsSlots() {
        return countsSlots;
    }

    /** Asks no name server, which could take long. */
    public boolean isOnlyThisMachine() throws IOException {
        String own = Mpi.processorName().toLowerCase(Locale.ROOT);
        for (String given : slots.keySet()) {
            String name = given.toLowerCase(Locale.ROOT);
            if (!name.equals("localhost") && !(own + ".").startsWith(name + ".") && !isOwnAddress(name)) {
                return false;
            }
        }
        return true;
    }

    private static boolean isOwnAddress(String name) throws IOException {
        try {
            InetAddress address = InetAddress.ofLiteral(name);
            return address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null;
        } catch (IllegalArgumentException _) {
            return false;
        }
    }
}
