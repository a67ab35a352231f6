package io.jbtl.mpj;

import io.jbtl.cli.api.MpiApi;
import io.jbtl.cli.launch.JobSpec;
import io.jbtl.cli.launch.Launcher;
import io.jbtl.cli.program.Program;
import io.jbtl.params.Params;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** What came of {@code jbtl run --mpj}. A job on one machine keeps tcp on loopback. */
record MpjJob(int status, String out, String err) {
    static MpjJob of(int ranks, String domain, String main, String... args) throws IOException, InterruptedException {
        Params params = Params.builder()
                .isolated()
                .set("btl_uct_memory_domains", domain)
                .set("mpj_send_buffer", DeviceScenarios.SEND_BUFFER)
                .build();
        Program program =
                Program.of(main, List.of(args), MpiApi.MPJ_EXPRESS, List.of("-XX:TieredStopAtLevel=1"), params);
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        int status = Launcher.run(new JobSpec(program, ranks, 1, /* bind= */ false), out, err);
        return new MpjJob(status, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
    }
}
