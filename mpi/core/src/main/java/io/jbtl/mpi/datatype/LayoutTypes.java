package io.jbtl.mpi.datatype;

import io.jbtl.mpi.Datatype;
import java.lang.foreign.AddressLayout;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.PaddingLayout;
import java.lang.foreign.SequenceLayout;
import java.lang.foreign.StructLayout;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/** Makes the datatype of a {@link MemoryLayout}. */
public final class LayoutTypes {
    private LayoutTypes() {}

    public static Datatype of(MemoryLayout layout) {
        return switch (layout) {
            case ValueLayout value
            when !(value instanceof AddressLayout) && value.order().equals(ByteOrder.nativeOrder()) ->
                ElementType.of(value).datatype();
            case SequenceLayout sequence -> of(sequence.elementLayout()).contiguous(sequence.elementCount());
            case StructLayout struct -> ofMembers(struct.memberLayouts()).resized(0, struct.byteSize());
            case PaddingLayout _ -> Datatype.BYTE.contiguous(0).resized(0, layout.byteSize());
            default -> Datatype.BYTE.contiguous(layout.byteSize());
        };
    }

    private static Datatype ofMembers(List<MemoryLayout> members) {
        long[] ones = new long[members.size()];
        Arrays.fill(ones, 1);
        long[] offsets = new long[members.size()];
        for (int i = 1; i < offsets.length; i++) {
            offsets[i] = offsets[i - 1] + members.get(i - 1).byteSize();
        }
        return Datatype.struct(
                ones, offsets, members.stream().map(LayoutTypes::of).toArray(Datatype[]::new));
    }
}
