import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/** Closes a run of scripts/test. The arguments are the build's exit status and the folders of Surefire's reports. */
final class TestSummary {
    private final boolean skipsFail = "true".equals(System.getenv("CI"));
    private int passed;
    private int failed;
    private int skipped;

    void main(String[] args) throws Exception {
        for (int i = 1; i < args.length; i++) {
            if (Files.isDirectory(Path.of(args[i]))) {
                read(Path.of(args[i]));
            }
        }
        if (failed == 0 && !args[0].equals("0")) {
            fail("the build", "it exited with " + args[0] + "; its errors are above");
        } else if (passed + failed + skipped == 0) {
            fail("the build", "no test ran");
        }
        if (skipsFail && skipped > 0) {
            System.out.println("Under CI=true a skipped test fails the run.");
        }
        System.out.printf("%d passed, %d failed, %d skipped%n", passed, failed, skipped);
        System.exit(failed > 0 || (skipsFail && skipped > 0) ? 1 : 0);
    }

    private void read(Path folder) throws Exception {
        var parser = DocumentBuilderFactory.newInstance().newDocumentBuilder();
        try (DirectoryStream<Path> reports = Files.newDirectoryStream(folder, "TEST-*.xml")) {
            for (Path report : reports) {
                NodeList tests = parser.parse(report.toFile()).getElementsByTagName("testcase");
                for (int i = 0; i < tests.getLength(); i++) {
                    count((Element) tests.item(i));
                }
            }
        }
    }

    private void count(Element test) {
        String name = (test.getAttribute("classname") + " " + test.getAttribute("name")).strip();
        if (test.getElementsByTagName("failure").item(0) instanceof Element failure) {
            fail(name, reason(failure));
        } else if (test.getElementsByTagName("error").item(0) instanceof Element error) {
            fail(name, reason(error));
        } else if (test.getElementsByTagName("skipped").item(0) instanceof Element skip) {
            skipped++;
            System.out.println("SKIPPED " + name + ": " + reason(skip));
        } else {
            passed++;
        }
    }

    private void fail(String name, String reason) {
        failed++;
        System.out.println("FAILED " + name + ": " + reason);
    }

    private static String reason(Element outcome) {
        String text = outcome.getAttribute("message") + "\n" + outcome.getTextContent();
        return text.strip().lines().findFirst().orElse("no reason given").replaceFirst(".*Assumption failed: ", "");
    }
}
