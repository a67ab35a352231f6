package io.jbtl.mpi.diagnosis;

import io.jbtl.spi.Btl;
import java.util.List;

/** Ends the job for a fault that a check has found. */
record FaultReporter(Btl btl) {
    int rank() {
        return btl.rank();
    }

    void abort(String fault, List<String> details) {
        btl.abort(1, "--check found " + fault + "\n  " + String.join("\n  ", details));
    }
}
