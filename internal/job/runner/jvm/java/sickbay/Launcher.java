package sickbay;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Makes one trial in this JVM, in place of the build tool's own test process. Its one argument is the request's file. */
public final class Launcher {
    /** How long the project's shutdown hooks may take. */
    private static final long SHUTDOWN_MILLIS = 10_000;

    private final Request request;
    private final Recorder recorder;
    private final List<Framework> frameworks = new ArrayList<>();

    private Launcher(Request request) throws Exception {
        this.request = request;
        this.recorder = new Recorder(request);
        for (String name : request.list("framework")) {
            Class<? extends Framework> type = Class.forName("sickbay." + name).asSubclass(Framework.class);
            frameworks.add(type.getDeclaredConstructor(Request.class, Recorder.class).newInstance(request, recorder));
        }
    }

    public static void main(String[] args) {
        int exitCode = 0;
        try {
            Request request = new Request(args[0]);
            request.map("property").forEach(System::setProperty);
            new Launcher(request).run();
        } catch (Throwable trouble) {
            trouble.printStackTrace();
            exitCode = 1;
        }
        exit(exitCode);
    }

    /** Ends the JVM, whatever threads the tests have left running. */
    private static void exit(int code) {
        Thread deadline = new Thread(() -> {
            try {
                Thread.sleep(SHUTDOWN_MILLIS);
            } catch (InterruptedException hurried) {
                // Halting sooner does no harm, since all has been recorded.
            }
            Runtime.getRuntime().halt(code);
        });
        deadline.setDaemon(true);
        deadline.start();
        System.exit(code);
    }

    private void run() throws Exception {
        recorder.begin();
        if (request.has("only")) {
            runChosen(request.list("only"));
        } else {
            runSuite();
        }
        for (Framework framework : frameworks) {
            framework.close();
        }
        recorder.end();
    }

    /** Runs every class. As on the JUnit Platform, one framework's tests all come before the next one's. */
    private void runSuite() {
        Set<String> leftOut = new HashSet<>(request.list("leftOut"));
        UnaryOperator<List<Case>> choice = usual -> {
            List<Case> kept = new ArrayList<>(usual);
            kept.removeIf(test -> leftOut.contains(test.className + "#" + Case.methodOf(test.name)));
            return request.has("shuffle") ? shuffled(kept) : kept;
        };
        for (Framework framework : frameworks) {
            for (String className : request.list("class")) {
                runClass(framework, className, choice);
            }
        }
    }

    /** Shuffles tests within their groups. Each has a place by its name alone, so leaving one out moves no other. */
    private List<Case> shuffled(List<Case> tests) {
        long seed = request.text("shuffle").hashCode();
        Map<String, Integer> groups = new HashMap<>();
        for (Case test : tests) {
            groups.putIfAbsent(test.group, groups.size());
        }
        Comparator<Case> byGroup = Comparator.comparing(test -> groups.get(test.group));
        Comparator<Case> order = byGroup.thenComparingLong(test -> Chance.mix(seed, test.className + "#" + test.name));
        return tests.stream().sorted(order).collect(Collectors.toList());
    }

    /** Runs the tests of a list that has three words for each: the class to start, the test's own class, and its name. */
    private void runChosen(List<String> words) {
        int start = 0;
        while (start < words.size()) {
            String started = words.get(start);
            int end = start;
            while (end < words.size() && words.get(end).equals(started)) {
                end += 3;
            }
            List<String> neighbours = words.subList(start, end);
            for (Framework framework : frameworks) {
                runClass(framework, started, usual -> named(neighbours, usual));
            }
            start = end;
        }
    }

    /** Returns the tests that a list names, in its order. A name that fits none exactly stands for its whole method. */
    private static List<Case> named(List<String> words, List<Case> tests) {
        Set<Case> chosen = new LinkedHashSet<>();
        for (int i = 0; i < words.size(); i += 3) {
            String className = words.get(i + 1);
            String name = words.get(i + 2);
            List<Case> ofMethod = tests.stream().filter(test -> test.isOfMethod(className, name)).collect(Collectors.toList());
            List<Case> exact = ofMethod.stream().filter(test -> test.name.equals(name)).collect(Collectors.toList());
            chosen.addAll(exact.isEmpty() ? ofMethod : exact);
        }
        return new ArrayList<>(chosen);
    }

    private void runClass(Framework framework, String className, UnaryOperator<List<Case>> choice) {
        recorder.beginClass(className);
        try {
            Framework.TestClass opened = framework.open(Class.forName(className, false, ClassLoader.getSystemClassLoader()));
            if (opened != null) {
                runInOrder(opened, choice.apply(opened.cases()));
            }
        } catch (Throwable trouble) {
            recorder.error(className, trouble);
        }
        recorder.endClass();
    }

    /** Runs some tests of a class. Wherever the framework would go against their order, the class is started anew. */
    private static void runInOrder(Framework.TestClass opened, List<Case> wanted) throws Exception {
        if (wanted.isEmpty()) {
            return;
        }
        if (opened.declaresOrder() || wanted.equals(opened.cases())) {
            Set<Case> chosen = new HashSet<>(wanted);
            opened.run(opened.cases().stream().filter(chosen::contains).collect(Collectors.toList()));
            return;
        }

        Map<Case, Integer> places = new HashMap<>();
        for (Case test : opened.orderFor(wanted)) {
            places.putIfAbsent(test, places.size());
        }
        int start = 0;
        for (int next = 1; next < wanted.size(); next++) {
            boolean wouldComeSooner = places.getOrDefault(wanted.get(next), 0) < places.getOrDefault(wanted.get(next - 1), 0);
            if (wouldComeSooner) {
                opened.run(wanted.subList(start, next));
                start = next;
            }
        }
        opened.run(wanted.subList(start, wanted.size()));
    }
}
