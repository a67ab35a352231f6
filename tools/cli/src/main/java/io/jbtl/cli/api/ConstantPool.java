package io.jbtl.cli.api;

import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.constantpool.Utf8Entry;
import java.util.ArrayList;
import java.util.List;

/**
 * The names that one class file refers to. A damaged file yields the names before the damage; the rank's JVM then reports it.
 *
 * @param strings every text in the pool
 * @param classes names such as {@code mpi/MPI}
 * @param members fields and methods, such as {@code mpi/Intracomm.Rank}
 */
public record ConstantPool(List<String> strings, List<String> classes, List<String> members) {
    public static ConstantPool of(byte[] file) {
        var pool = new ConstantPool(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        try {
            for (PoolEntry entry : ClassFile.of().parse(file).constantPool()) {
                if (entry instanceof Utf8Entry text) {
                    pool.strings.add(text.stringValue());
                } else if (entry instanceof ClassEntry type) {
                    pool.classes.add(type.asInternalName());
                } else if (entry instanceof MemberRefEntry member) {
                    pool.members.add(member.owner().asInternalName() + "." + member.name());
                }
            }
        } catch (IllegalArgumentException _) {
            // The file is damaged, or of a later format.
        }
        return pool;
    }

    boolean mentions(String part) {
        for (String string : strings) {
            if (string.contains(part)) {
                return true;
            }
        }
        return false;
    }
}
