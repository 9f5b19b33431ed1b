package sickbay;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.experimental.categories.Category;
import org.junit.runner.Description;
import org.junit.runner.Result;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.manipulation.Sorter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;
import org.junit.runners.ParentRunner;
import org.junit.runners.model.RunnerScheduler;

/** Runs classes through JUnit 4.8 or later, those written for JUnit 3 too. */
final class JUnit4 implements Framework {
    private final Request request;
    private final Recorder recorder;
    private final RunNotifier notifier = new RunNotifier();
    private final Result result = new Result();

    JUnit4(Request request, Recorder recorder) throws ReflectiveOperationException {
        this.request = request;
        this.recorder = recorder;
        notifier.addListener(new Listener());
        for (String name : request.list("listener")) {
            notifier.addListener(Class.forName(name).asSubclass(RunListener.class).getConstructor().newInstance());
        }
        notifier.fireTestRunStarted(Description.createSuiteDescription("trial"));
    }

    @Override
    public TestClass open(Class<?> type) {
        return isTestClass(type) ? new RunnerClass(type) : null;
    }

    @Override
    public void close() {
        notifier.fireTestRunFinished(result);
    }

    private static boolean isTestClass(Class<?> type) {
        if (Modifier.isAbstract(type.getModifiers())) {
            return false;
        }
        RunWith runWith = type.getAnnotation(RunWith.class);
        if (runWith != null || junit.framework.Test.class.isAssignableFrom(type)) {
            return true;
        }
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Method method : owner.getDeclaredMethods()) {
                boolean makesSuite = method.getName().equals("suite") && Modifier.isStatic(method.getModifiers())
                    && junit.framework.Test.class.isAssignableFrom(method.getReturnType());
                if (makesSuite || method.isAnnotationPresent(org.junit.Test.class)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Reports whether the build's choice of categories lets a test run. */
    private boolean isInCategories(Description test) {
        List<Category> annotations = new ArrayList<>();
        annotations.add(test.getAnnotation(Category.class));
        if (test.getTestClass() != null) {
            annotations.add(test.getTestClass().getAnnotation(Category.class));
        }
        Set<String> names = new HashSet<>();
        for (Category annotation : annotations) {
            for (Class<?> category : annotation == null ? new Class<?>[0] : annotation.value()) {
                addNames(category, names);
            }
        }
        boolean isIncluded = !request.has("includeTag") || request.list("includeTag").stream().anyMatch(names::contains);
        return isIncluded && request.list("excludeTag").stream().noneMatch(names::contains);
    }

    /** Adds the names of a category, and of all those that it is a kind of. */
    private static void addNames(Class<?> category, Set<String> names) {
        if (category == null) {
            return;
        }
        names.add(category.getName());
        names.add(category.getSimpleName());
        addNames(category.getSuperclass(), names);
        for (Class<?> parent : category.getInterfaces()) {
            addNames(parent, names);
        }
    }

    private final class RunnerClass implements TestClass {
        private final Class<?> type;
        private final List<Case> cases;
        /** The keys of all the tests, in any category. */
        private final Set<String> known = new HashSet<>();
        /** A runner that has not run yet, or null. Making one runs code of the project's, so it is not done needlessly. */
        private Runner spare;
        /** The tests that the spare runner is kept to, or null if it has them all. */
        private List<Case> inSpare;

        RunnerClass(Class<?> type) {
            this.type = type;
            spare = org.junit.runner.Request.aClass(type).getRunner();
            cases = casesOf(spare);
        }

        @Override
        public List<Case> cases() {
            return cases;
        }

        @Override
        public boolean declaresOrder() {
            for (Annotation annotation : type.getAnnotations()) {
                String name = annotation.annotationType().getName();
                boolean isLeftToJvm = annotation.toString().endsWith("JVM)");
                if (name.equals("org.junit.FixMethodOrder") && !isLeftToJvm || name.equals("org.junit.runner.OrderWith")) {
                    return true;
                }
            }
            return false;
        }

        @Override
        public List<Case> orderFor(List<Case> wanted) throws NoTestsRemainException {
            spare = takeRunner(wanted);
            inSpare = wanted;
            return casesOf(spare);
        }

        @Override
        public void run(List<Case> wanted) throws NoTestsRemainException {
            int rounds = request.number("rounds");
            Repeater repeater = new Repeater(rounds);
            for (int round = 0; round < rounds && !repeater.wasUsed(); round++) {
                recorder.beginRound(round, 0);
                Runner runner = takeRunner(wanted);
                boolean needsRepeater = rounds > 1 || request.has("iteration") || request.has("random");
                if (needsRepeater && runner instanceof ParentRunner) {
                    ((ParentRunner<?>) runner).setScheduler(repeater);
                }
                runner.run(notifier);
            }
        }

        /** Returns a runner that has not run, and that is kept to some tests. */
        private Runner takeRunner(List<Case> wanted) throws NoTestsRemainException {
            Runner runner = spare;
            spare = null;
            if (runner != null && wanted.equals(inSpare)) {
                return runner;
            }
            if (runner == null || inSpare != null) {
                runner = org.junit.runner.Request.aClass(type).getRunner();
            }

            Ranking ranking = new Ranking(wanted, known);
            if (new HashSet<>(wanted).size() < known.size()) {
                ranking.apply(runner);
            }
            if (!wanted.equals(cases)) {
                new Sorter(Comparator.comparing(ranking::rankOf)).apply(runner);
            }
            return runner;
        }

        private List<Case> casesOf(Runner runner) {
            List<Case> found = new ArrayList<>();
            addCases(runner.getDescription(), "", found);
            return found;
        }

        private void addCases(Description node, String group, List<Case> found) {
            for (Description child : node.getChildren()) {
                addCases(child, node.getDisplayName(), found);
            }
            if (!node.getChildren().isEmpty()) {
                return;
            }
            known.add(node.getDisplayName());
            boolean choosesCategories = request.has("includeTag") || request.has("excludeTag");
            if (!choosesCategories || isInCategories(node)) {
                String name = node.getMethodName() == null ? "" : node.getMethodName();
                found.add(new Case(node.getDisplayName(), group, node.getClassName(), name));
            }
        }
    }

    /** Keeps a runner to some tests, and gives each of them and their groups a place. */
    private static final class Ranking extends Filter {
        private static final int UNWANTED = Integer.MAX_VALUE;

        private final List<Case> wanted;
        private final Set<String> known;
        private final Map<String, Integer> ranks = new HashMap<>();

        Ranking(List<Case> wanted, Set<String> known) {
            this.wanted = wanted;
            this.known = known;
            for (Case test : wanted) {
                ranks.putIfAbsent(test.id, ranks.size());
            }
        }

        int rankOf(Description node) {
            if (!node.getChildren().isEmpty()) {
                return node.getChildren().stream().mapToInt(this::rankOf).min().orElse(UNWANTED);
            }
            if (known.contains(node.getDisplayName()) || node.getMethodName() == null) {
                return ranks.getOrDefault(node.getDisplayName(), UNWANTED);
            }
            // Some runners ask about a whole method, though they have described only its parameter sets.
            for (Case test : wanted) {
                if (test.isOfMethod(node.getClassName(), node.getMethodName())) {
                    return ranks.get(test.id);
                }
            }
            return UNWANTED;
        }

        @Override
        public boolean shouldRun(Description node) {
            return rankOf(node) != UNWANTED;
        }

        @Override
        public String describe() {
            return "the tests of a trial";
        }
    }

    /** Runs all the rounds of each test between one set-up and one teardown of its class. */
    private final class Repeater implements RunnerScheduler {
        private final int rounds;
        private int position;

        Repeater(int rounds) {
            this.rounds = rounds;
        }

        boolean wasUsed() {
            return position > 0;
        }

        @Override
        public void schedule(Runnable test) {
            for (int round = 0; round < rounds; round++) {
                recorder.beginRound(round, position);
                test.run();
            }
            position++;
        }

        @Override
        public void finished() {
            // Each test has run by the time that it was scheduled.
        }
    }

    private final class Listener extends RunListener {
        private final Map<Description, List<Throwable>> running = new HashMap<>();
        private final Set<Description> aborted = new HashSet<>();

        @Override
        public void testStarted(Description test) {
            if (isTest(test)) {
                running.put(test, new ArrayList<>());
                recorder.beginTest(nameOf(test));
            }
        }

        @Override
        public void testFailure(Failure failure) {
            Description test = failure.getDescription();
            if (running.containsKey(test)) {
                running.get(test).add(failure.getException());
            } else {
                recorder.error(test.getClassName(), failure.getException());
            }
        }

        @Override
        public void testAssumptionFailure(Failure failure) {
            testIgnored(failure.getDescription());
        }

        @Override
        public void testIgnored(Description test) {
            if (running.containsKey(test)) {
                aborted.add(test);
            } else if (isTest(test)) {
                recorder.skipTest(nameOf(test), "");
            }
        }

        @Override
        public void testFinished(Description test) {
            List<Throwable> failures = running.remove(test);
            if (failures == null) {
                return;
            }
            if (aborted.remove(test) && failures.isEmpty()) {
                recorder.skipTest(nameOf(test), "");
            } else {
                recorder.endTest(nameOf(test), failures);
            }
        }

        /** JUnit makes up a test for a class that it cannot run. */
        private boolean isTest(Description node) {
            return node.getMethodName() != null && !node.getMethodName().equals("initializationError");
        }

        private TestName nameOf(Description test) {
            return new TestName(test.getClassName(), test.getMethodName(), "");
        }
    }
}
