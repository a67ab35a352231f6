package io.jbtl.cli.info;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.jr.ob.JSON;
import io.jbtl.cli.UsageException;
import io.jbtl.discovery.inventory.IfaceInfo;
import io.jbtl.discovery.inventory.Inventory;
import io.jbtl.discovery.inventory.MdInfo;
import io.jbtl.discovery.inventory.TlInfo;
import io.jbtl.discovery.params.AtomicFlag;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;

/** Reads the inventory out of what {@code jbtl info --json} printed. Keys that it does not need are passed over. */
final class InventoryReader {
    static final String FORMAT = "jbtl-inventory";
    static final int VERSION = 1;

    private static final int MAX_BYTES = 8 << 20;
    private static final int MOST_ITEMS = 256;

    private InventoryReader() {}

    static Inventory read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new IllegalArgumentException("it is larger than 8 MiB");
            }
            return parse(bytes);
        } catch (NoSuchFileException e) {
            throw new UsageException("cannot read the inventory " + file + ": there is no such file");
        } catch (JsonProcessingException e) {
            JsonLocation where = e.getLocation();
            throw unusable(file, (where == null ? "" : "line " + where.getLineNr() + ": ") + e.getOriginalMessage());
        } catch (IOException | IllegalArgumentException e) {
            throw unusable(file, e instanceof IOException ? e.toString() : String.valueOf(e.getMessage()));
        }
    }

    private static UsageException unusable(Path file, String cause) {
        return new UsageException("cannot read the inventory %s: %s; save one with 'jbtl info --json'"
                .formatted(file, JsonNode.printable(cause)));
    }

    static Inventory parse(byte[] json) throws IOException {
        JsonNode root;
        try (JsonParser parser = JSON.std.createParser(json)) {
            root = new JsonNode("", JSON.std.anyFrom(parser));
            if (parser.nextToken() != null) {
                throw new IllegalArgumentException("it holds more than one JSON value");
            }
        }
        if (!root.get("format").text().equals(FORMAT)) {
            throw new IllegalArgumentException("its format is not " + FORMAT);
        }
        long version = root.get("version").count(Long.MAX_VALUE);
        if (version != VERSION) {
            throw new IllegalArgumentException("it has version " + version + ", and this jbtl reads " + VERSION);
        }
        List<MdInfo> domains = root.get("domains").list(MOST_ITEMS, InventoryReader::domain);
        requireDistinct(domains, md -> md.name().toLowerCase(Locale.ROOT).replaceAll("[.-]", "_"));
        return new Inventory(
                root.get("ucx_version").text(), domains, root.get("failures").list(MOST_ITEMS, JsonNode::text));
    }

    private static MdInfo domain(JsonNode md) {
        List<TlInfo> transports = md.get("transports").list(MOST_ITEMS, InventoryReader::transport);
        requireDistinct(transports, tl -> tl.name() + " on " + tl.device());
        return new MdInfo(
                md.get("name").name(),
                md.get("component").name(),
                md.get("capabilities").constants(MdInfo.Capability.class),
                md.get("max_alloc").count(Long.MAX_VALUE),
                md.get("max_reg").count(Long.MAX_VALUE),
                (int) md.get("rkey_size").count(Integer.MAX_VALUE),
                transports,
                md.get("failure").isNull() ? null : md.get("failure").text());
    }

    private static TlInfo transport(JsonNode tl) {
        return new TlInfo(
                tl.get("name").name(),
                tl.get("device").name(),
                tl.get("type").constant(TlInfo.DeviceType.class),
                tl.get("iface").isNull() ? null : iface(tl.get("iface")),
                tl.get("failure").isNull() ? null : tl.get("failure").text());
    }

    private static IfaceInfo iface(JsonNode iface) {
        return new IfaceInfo(
                sizes(iface.get("am")),
                sizes(iface.get("put")),
                sizes(iface.get("get")),
                atomics(iface.get("atomics32")),
                atomics(iface.get("atomics64")),
                iface.get("capabilities").constants(IfaceInfo.Capability.class),
                iface.get("latency_ns").count(Long.MAX_VALUE),
                iface.get("bytes_per_second").count(Long.MAX_VALUE),
                (int) iface.get("priority").count(Integer.MAX_VALUE));
    }

    private static IfaceInfo.Sizes sizes(JsonNode sizes) {
        return new IfaceInfo.Sizes(
                sizes.get("max_short").count(Long.MAX_VALUE),
                sizes.get("max_bcopy").count(Long.MAX_VALUE),
                sizes.get("max_zcopy").count(Long.MAX_VALUE));
    }

    private static IfaceInfo.Atomics atomics(JsonNode atomics) {
        return new IfaceInfo.Atomics(
                atomics.get("posted").constants(AtomicFlag.class),
                atomics.get("fetching").constants(AtomicFlag.class));
    }

    private static <T> void requireDistinct(List<T> items, Function<T, String> key) {
        Set<String> seen = new HashSet<>();
        for (T item : items) {
            if (!seen.add(key.apply(item))) {
                throw new IllegalArgumentException(key.apply(item) + " is listed twice");
            }
        }
    }
}
