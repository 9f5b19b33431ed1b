package sickbay;

import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.StreamSupport;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs classes through the JUnit Platform, with only those of its methods that every version has. */
final class JUnitPlatform implements Framework {
    /** The logger is held so that it keeps its level. */
    private static final Logger LOGGER = Logger.getLogger("org.junit");

    private final Request request;
    private final Recorder recorder;
    private final org.junit.platform.launcher.Launcher launcher;
    /** It is null before version 1.8. A project's listeners expect one session to last for all its tests. */
    private final AutoCloseable session;
    /** Whether any engine is left to run tests. If none is, the Platform would warn of that for each class. */
    private final boolean hasEngine;

    JUnitPlatform(Request request, Recorder recorder) throws ReflectiveOperationException {
        this.request = request;
        this.recorder = recorder;
        if (LOGGER.getLevel() == null) {
            LOGGER.setLevel(Level.WARNING);
        }
        hasEngine = StreamSupport.stream(ServiceLoader.load(TestEngine.class).spliterator(), false)
            .anyMatch(engine -> !request.list("excludeEngine").contains(engine.getId()));
        session = openSession();
        if (session == null) {
            launcher = LauncherFactory.create();
        } else {
            Class<?> type = Class.forName("org.junit.platform.launcher.LauncherSession");
            launcher = (org.junit.platform.launcher.Launcher) type.getMethod("getLauncher").invoke(session);
        }
    }

    private static AutoCloseable openSession() throws ReflectiveOperationException {
        try {
            return (AutoCloseable) LauncherFactory.class.getMethod("openSession").invoke(null);
        } catch (NoSuchMethodException older) {
            return null;
        }
    }

    @Override
    public TestClass open(Class<?> type) {
        if (!hasEngine) {
            return null;
        }
        DiscoveredClass discovered = new DiscoveredClass(type);
        return discovered.cases.isEmpty() ? null : discovered;
    }

    @Override
    public void close() throws Exception {
        if (session != null) {
            session.close();
        }
    }

    private LauncherDiscoveryRequest requestFor(List<DiscoverySelector> selectors) {
        LauncherDiscoveryRequestBuilder builder = LauncherDiscoveryRequestBuilder.request().selectors(selectors);
        builder.configurationParameters(request.map("setting"));
        if (request.has("includeTag")) {
            builder.filters(TagFilter.includeTags(request.list("includeTag")));
        }
        if (request.has("excludeTag")) {
            builder.filters(TagFilter.excludeTags(request.list("excludeTag")));
        }
        if (request.has("includeEngine")) {
            builder.filters(EngineFilter.includeEngines(request.list("includeEngine")));
        }
        if (request.has("excludeEngine")) {
            builder.filters(EngineFilter.excludeEngines(request.list("excludeEngine")));
        }
        return builder.build();
    }

    private final class DiscoveredClass implements TestClass {
        private final LauncherDiscoveryRequest whole;
        private final List<Case> cases;
        /** The class, and those that are nested in it. */
        private final Set<Class<?>> types = new HashSet<>();

        DiscoveredClass(Class<?> type) {
            whole = requestFor(Collections.singletonList(DiscoverySelectors.selectClass(type)));
            cases = discover(whole);
        }

        @Override
        public List<Case> cases() {
            return cases;
        }

        @Override
        public boolean declaresOrder() {
            List<String> orderers = new ArrayList<>();
            whole.getConfigurationParameters().get("junit.jupiter.testmethod.order.default").ifPresent(orderers::add);
            Set<Class<?>> seen = new HashSet<>();
            for (Class<?> type : types) {
                addOrderers(type, seen, orderers);
            }
            return orderers.stream().anyMatch(orderer -> !orderer.contains("Random"));
        }

        /** Adds the orderers that a class has by its annotations, by theirs, or by those of its interfaces. */
        private void addOrderers(Class<?> type, Set<Class<?>> seen, List<String> orderers) {
            if (!seen.add(type)) {
                return;
            }
            for (Annotation annotation : type.getAnnotations()) {
                if (annotation.annotationType().getName().equals("org.junit.jupiter.api.TestMethodOrder")) {
                    orderers.add(annotation.toString());
                }
                addOrderers(annotation.annotationType(), seen, orderers);
            }
            for (Class<?> parent : type.getInterfaces()) {
                addOrderers(parent, seen, orderers);
            }
        }

        @Override
        public List<Case> orderFor(List<Case> wanted) {
            return discover(selecting(wanted));
        }

        @Override
        public void run(List<Case> wanted) {
            LauncherDiscoveryRequest selection = selecting(wanted);
            for (int round = 0; round < request.number("rounds"); round++) {
                recorder.beginRound(round, 0);
                launcher.execute(selection, new Listener());
            }
        }

        /** Jupiter runs the methods of a class in the order in which they were selected, unless it has an orderer. */
        private LauncherDiscoveryRequest selecting(List<Case> wanted) {
            if (wanted.equals(cases)) {
                return whole;
            }
            List<DiscoverySelector> selectors = new ArrayList<>();
            wanted.forEach(test -> selectors.add(DiscoverySelectors.selectUniqueId(test.id)));
            return requestFor(selectors);
        }

        private List<Case> discover(LauncherDiscoveryRequest selection) {
            TestPlan plan = launcher.discover(selection);
            List<Case> found = new ArrayList<>();
            for (TestIdentifier engine : plan.getRoots()) {
                plan.getChildren(engine).forEach(child -> addCases(plan, child, found));
            }
            return found;
        }

        private void addCases(TestPlan plan, TestIdentifier node, List<Case> found) {
            sourceOf(node, ClassSource.class).ifPresent(source -> types.add(source.getJavaClass()));
            Optional<MethodSource> method = sourceOf(node, MethodSource.class);
            if (!method.isPresent() && !plan.getChildren(node).isEmpty()) {
                plan.getChildren(node).forEach(child -> addCases(plan, child, found));
                return;
            }
            String name = method.map(MethodSource::getMethodName).orElse(node.isTest() ? node.getLegacyReportingName() : "");
            found.add(new Case(node.getUniqueId(), node.getParentId().orElse(""), classOf(plan, node), name));
        }
    }

    private static <T extends TestSource> Optional<T> sourceOf(TestIdentifier node, Class<T> kind) {
        return node.getSource().filter(kind::isInstance).map(kind::cast);
    }

    /** Returns the nearest class that a node is in, or else the name of its engine. */
    private static String classOf(TestPlan plan, TestIdentifier node) {
        Optional<ClassSource> source = sourceOf(node, ClassSource.class);
        if (source.isPresent()) {
            return source.get().getClassName();
        }
        return plan.getParent(node).map(parent -> classOf(plan, parent)).orElse(node.getDisplayName());
    }

    private final class Listener implements TestExecutionListener {
        private TestPlan plan;

        @Override
        public void testPlanExecutionStarted(TestPlan started) {
            plan = started;
        }

        @Override
        public void executionStarted(TestIdentifier node) {
            if (node.isTest()) {
                recorder.beginTest(nameOf(node));
            }
        }

        @Override
        public void executionSkipped(TestIdentifier node, String reason) {
            if (isTestOrMethod(node)) {
                recorder.skipTest(nameOf(node), reason == null ? "" : reason);
            } else {
                plan.getChildren(node).forEach(child -> executionSkipped(child, reason));
            }
        }

        @Override
        public void executionFinished(TestIdentifier node, TestExecutionResult result) {
            if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                recordFailure(node, result.getThrowable().orElseGet(() -> new AssertionError("no reason was given")));
            } else if (node.isTest() && result.getStatus() == TestExecutionResult.Status.ABORTED) {
                recorder.skipTest(nameOf(node), "");
            } else if (node.isTest()) {
                recorder.endTest(nameOf(node), Collections.emptyList());
            }
        }

        private void recordFailure(TestIdentifier node, Throwable failure) {
            if (isTestOrMethod(node)) {
                recorder.endTest(nameOf(node), Collections.singletonList(failure));
            } else {
                recorder.error(classOf(plan, node), failure);
            }
        }

        /** A method that generates tests is reported as a test if it fails to, or is skipped. */
        private boolean isTestOrMethod(TestIdentifier node) {
            return node.isTest() || sourceOf(node, MethodSource.class).isPresent();
        }

        private TestName nameOf(TestIdentifier node) {
            String method = sourceOf(node, MethodSource.class).map(MethodSource::getMethodName).orElse("");
            return new TestName(classOf(plan, node), node.getLegacyReportingName(), method);
        }
    }
}
