package io.jbtl.mpi;

import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

/** The order of the internal packages. The exported one is outside it, since its sealed types name their implementations. */
class PackagesTest {
    private static final JavaClasses CORE = new ClassFileImporter().importPath("target/classes");

    @Test
    void haveNoCycles() {
        slices().matching("io.jbtl.mpi.(*)..").should().beFreeOfCycles().check(CORE);
    }

    @Test
    void useOnlyThoseBelowThem() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("datatype")
                .definedBy("io.jbtl.mpi.datatype")
                .layer("pml")
                .definedBy("io.jbtl.mpi.pml")
                .layer("coll")
                .definedBy("io.jbtl.mpi.coll")
                .layer("comm")
                .definedBy("io.jbtl.mpi.comm")
                .layer("osc")
                .definedBy("io.jbtl.mpi.osc")
                .layer("io")
                .definedBy("io.jbtl.mpi.io")
                .layer("object")
                .definedBy("io.jbtl.mpi.object")
                .layer("diagnosis")
                .definedBy("io.jbtl.mpi.diagnosis")
                .whereLayer("datatype")
                .mayNotAccessAnyLayer()
                .whereLayer("pml")
                .mayOnlyAccessLayers("datatype")
                .whereLayer("coll")
                .mayOnlyAccessLayers("datatype", "pml")
                .whereLayer("comm")
                .mayOnlyAccessLayers("datatype", "pml", "coll", "osc", "io", "object")
                .whereLayer("object")
                .mayNotAccessAnyLayer()
                .whereLayer("io")
                .mayOnlyAccessLayers("datatype")
                .whereLayer("osc")
                .mayOnlyAccessLayers("datatype", "pml", "coll")
                .whereLayer("diagnosis")
                .mayNotBeAccessedByAnyLayer()
                .check(CORE);
    }
}
