package io.jbtl.params;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Numbers as Open MPI writes them, except that what it would misread is refused. */
final class Numbers {
    private static final int LONGEST = 64;
    private static final String SUFFIXES = "kmgt";
    private static final Pattern QUANTITY =
            Pattern.compile("\\+?(?:0x([0-9a-f]+)|([0-9]+(?:\\.[0-9]+)?))\\s*(\\p{L}*)");
    private static final Pattern BYTE_UNIT = Pattern.compile("(?:([kmgt])i?)?(?:b|bytes?)?");
    private static final Pattern GROUPED =
            Pattern.compile("[0-9]+[,_' ][0-9].*|[1-9][0-9]{0,2}(\\.[0-9]{3})+(?![0-9]).*");
    private static final Pattern LEADING_ZERO = Pattern.compile("\\+?0[0-9].*");

    private Numbers() {}

    record Quantity(BigDecimal amount, String unit) {}

    static Quantity quantity(String text, String expected) {
        if (text.length() > LONGEST) {
            throw new IllegalArgumentException("it is too long; expected " + expected);
        }
        String lower = text.toLowerCase(Locale.ROOT);
        if (lower.startsWith("-") || lower.startsWith("−")) {
            throw new IllegalArgumentException("it must not be negative");
        }
        if (GROUPED.matcher(lower).matches()) {
            throw new IllegalArgumentException(
                    "it is ambiguous, as the separator may group thousands or start a fraction; write plain digits");
        }
        if (LEADING_ZERO.matcher(lower).matches()) {
            throw new IllegalArgumentException(
                    "it is ambiguous, as Open MPI reads a leading zero as octal; leave the zero out");
        }
        Matcher match = QUANTITY.matcher(lower);
        if (!match.matches()) {
            throw new IllegalArgumentException("expected " + expected);
        }
        BigDecimal amount = match.group(1) == null
                ? new BigDecimal(match.group(2))
                : new BigDecimal(new BigInteger(match.group(1), 16));
        return new Quantity(amount, match.group(3));
    }

    /** Reads {@code 8192}, {@code 0x2000} and {@code 8k}; if it counts bytes, {@code 8 KB} and {@code 8KiB} too. */
    static long whole(String text, boolean bytes) {
        String expected = bytes ? "a size such as 8192, 8k, 8 KB or 0x2000" : "a whole number";
        if (text.startsWith("-") && !bytes && !text.startsWith("--")) {
            return -whole(text.substring(1), false);
        }
        Quantity quantity = quantity(text, expected);
        Matcher unit = BYTE_UNIT.matcher(quantity.unit());
        if (!unit.matches() || (!bytes && quantity.unit().contains("b"))) {
            throw new IllegalArgumentException(
                    "unknown unit " + Text.quoted(quantity.unit()) + "; expected " + expected);
        }
        int power = unit.group(1) == null ? 0 : SUFFIXES.indexOf(unit.group(1)) + 1;
        return exact(quantity.amount(), 1L << (10 * power), bytes ? "bytes" : "units");
    }

    static long exact(BigDecimal amount, long factor, String units) {
        BigDecimal product = amount.multiply(BigDecimal.valueOf(factor));
        if (product.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0) {
            throw new IllegalArgumentException("it is too large: it overflows 64 bits");
        }
        if (product.stripTrailingZeros().scale() > 0) {
            throw new IllegalArgumentException("it is not a whole number of " + units);
        }
        return product.longValueExact();
    }

    /** With the largest suffix that loses nothing. */
    static String withSuffix(long value) {
        int power = value == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(value) / 10, SUFFIXES.length());
        return power == 0 ? Long.toString(value) : Long.toString(value >> (10 * power)) + SUFFIXES.charAt(power - 1);
    }
}
