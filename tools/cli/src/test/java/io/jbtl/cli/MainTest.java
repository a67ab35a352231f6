package io.jbtl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MainTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    private int jbtl(String line) {
        return RootCommand.create()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(line.isEmpty() ? new String[0] : line.split(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                        | Missing required subcommand
            rnu                                       | rnu
            run Main                                  | -n
            run -n 2                                  | MAIN
            run -n two Main                           | two
            run -n 0 Main                             | from 1 to
            run -n 1025 Main                          | from 1 to 1024
            run -n 2 --keepgoing Main                 | --keep-going
            run -n 2 --bind socket Main               | socket
            run -n 2 --mca btl=uct Main               | two words
            rank --mca btl                            | two words
            run -n 2 --mca btl_base_verbose -1 Main   | btl_base_verbose
            rank --mca btl_base_verbose loud Main     | loud
            run -n 2 --tune absent.conf Main          | absent.conf
            run -n 2 Absent.java                      | cannot read the source file
            """)
    void aMistakeExitsWithTwoAndIsNamedOnStandardError(String line, String expected) {
        assertThat(jbtl(line)).isEqualTo(2);
        assertThat(err.toString()).startsWith("jbtl: ").contains(expected).doesNotContain("\tat ");
        assertThat(out.toString()).isEmpty();
    }

    @Test
    void theVersionNamesUcx() {
        assertThat(jbtl("--version")).isZero();
        assertThat(out.toString()).containsPattern("^jbtl \\d+\\.\\d+\\.\\d+.*\nUCX 1\\.\\d+.*\nJava \\d+");
    }

    @Test
    void helpGoesToStandardOutput() {
        assertThat(jbtl("run --help")).isZero();
        assertThat(out.toString()).contains("--keep-going", "--mca", "--tune");
    }
}
