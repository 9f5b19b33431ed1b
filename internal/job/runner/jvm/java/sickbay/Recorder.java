package sickbay;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Does all that a trial needs around each class and test, and writes it down. The Go type event has the fields. */
final class Recorder {
    /** A test may fail in thousands of rounds, so only its first few failures are told in full. */
    private static final int FULL_FAILURES = 5;
    private static final int LONGEST_TEXT = 32_000;
    private static final int LONGEST_BRIEF_TEXT = 200;

    private final OutputStream events;
    private final Chance chance;
    /** It is null unless the trial watches. */
    private final Watcher watcher;
    private final Map<String, Long> startTimes = new HashMap<>();
    private final Map<String, Integer> failureCounts = new HashMap<>();

    private String className;
    private int round;
    /** How many tests of the class have come before the next one in its round. */
    private int position;

    Recorder(Request request) throws IOException {
        events = new FileOutputStream(request.text("events"));
        chance = new Chance(request);
        watcher = request.has("watch") ? new Watcher(request) : null;
    }

    /** Says that the JVM is fit to run tests, and which sources of chance it has seeded. */
    void begin() {
        write(new Json().with("event", "begin").with("seeded", chance.seededSources()));
    }

    void end() {
        write(new Json().with("event", "end"));
    }

    synchronized void beginClass(String name) {
        className = name;
        beginRound(0, 0);
        if (watcher != null) {
            watcher.beginClass();
        }
    }

    synchronized void endClass() {
        if (watcher != null) {
            writeChanges(new TestName(className, "", ""), watcher.endClass());
        }
    }

    /** Says which round comes next, and from which test of the class on. Both count from 0. */
    synchronized void beginRound(int number, int firstPosition) {
        round = number;
        position = firstPosition;
        seedNextInstance();
    }

    /** Seeds what comes between tests. A framework makes a test's instance before it says which test that is for. */
    private void seedNextInstance() {
        chance.seed(round, className + "/" + position);
    }

    synchronized void beginTest(TestName test) {
        if (watcher != null) {
            watcher.beginTest();
        }
        startTimes.put(test.toString(), System.nanoTime());
        chance.seed(round, test.toString());
    }

    /** Records a test that has failed if there are any failures, and otherwise passed. */
    synchronized void endTest(TestName test, List<Throwable> failures) {
        Json attempt = attempt(test, failures.isEmpty() ? "passed" : "failed");
        if (!failures.isEmpty()) {
            boolean inFull = failureCounts.merge(test.toString(), 1, Integer::sum) <= FULL_FAILURES;
            attempt.with("failures", describe(failures, inFull));
        }
        finish(test, attempt);
    }

    /** Records a test that did not run, or that began and then chose to skip. */
    synchronized void skipTest(TestName test, String reason) {
        finish(test, attempt(test, "skipped").with("reason", reason));
    }

    /** Records a failure outside tests. */
    synchronized void error(String scope, Throwable trouble) {
        List<Throwable> failures = new ArrayList<>();
        failures.add(trouble);
        boolean inFull = failureCounts.merge(scope, 1, Integer::sum) <= FULL_FAILURES;
        if (inFull) {
            Json test = new TestName(scope, "", "").toJson();
            write(new Json().with("event", "error").with("test", test).with("failures", describe(failures, true)));
        }
    }

    private static Json attempt(TestName test, String outcome) {
        return new Json().with("event", "attempt").with("test", test.toJson()).with("outcome", outcome);
    }

    private void finish(TestName test, Json attempt) {
        Long start = startTimes.remove(test.toString());
        boolean began = start != null;
        write(attempt.with("began", began).with("nanoseconds", began ? System.nanoTime() - start : 0));
        if (began && watcher != null) {
            writeChanges(test, watcher.endTest(test));
        }
        position++;
        seedNextInstance();
    }

    private void writeChanges(TestName by, List<Json> changes) {
        if (!changes.isEmpty()) {
            write(new Json().with("event", "changed").with("test", by.toJson()).with("changes", changes));
        }
    }

    private static List<Json> describe(List<Throwable> failures, boolean inFull) {
        List<Json> described = new ArrayList<>();
        for (Throwable failure : failures) {
            String trace = traceOf(failure);
            String firstLine = trace.split("\\R", 2)[0];
            Json json = new Json().with("message", cut(firstLine, inFull ? LONGEST_TEXT : LONGEST_BRIEF_TEXT));
            described.add(inFull ? json.with("detail", cut(trace, LONGEST_TEXT)) : json);
        }
        return described;
    }

    /** Returns a stack trace without the launcher's frames. A mock of an exception may be unable to print one. */
    private static String traceOf(Throwable failure) {
        StringWriter trace = new StringWriter();
        try {
            failure.printStackTrace(new PrintWriter(trace));
        } catch (RuntimeException unprintable) {
            return failure.getClass().getName();
        }
        return trace.toString().replaceAll("(?m)^\\s+at (app//)?sickbay\\..*\\R", "");
    }

    private static String cut(String text, int length) {
        return text.substring(0, Math.min(text.length(), length));
    }

    private void write(Json event) {
        try {
            events.write((event + "\n").getBytes(StandardCharsets.UTF_8));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
