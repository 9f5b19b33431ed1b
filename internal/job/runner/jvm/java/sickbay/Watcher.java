package sickbay;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.SortedSet;
import java.util.TimeZone;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Notices the static fields, system properties and defaults of the JVM that tests leave changed, and puts some back. */
public final class Watcher {
    /** The fields of newly initialized classes. A lock here could deadlock with the JVM's own on such a class. */
    private static final Queue<Variable> ARRIVALS = new ConcurrentLinkedQueue<>();

    private final Map<String, Variable> variables = new LinkedHashMap<>();
    private final Set<String> toUndo;
    /** The variables that the tests of the present class have changed. */
    private final Set<Variable> blamedOnTests = new HashSet<>();

    private static final class Variable {
        final String name;
        /** What code names when it changes the variable. */
        final String operand;
        final Callable<Object> getter;
        final Snapshot.Setter setter;
        Snapshot beforeClass;
        Snapshot beforeTest;

        Variable(String name, String operand, Callable<Object> getter, Snapshot.Setter setter) {
            this.name = name;
            this.operand = operand;
            this.getter = getter;
            this.setter = setter;
            beforeClass = new Snapshot(getter, setter);
            beforeTest = beforeClass;
        }

        Snapshot present() {
            return beforeTest.hasChanged() ? new Snapshot(getter, setter) : beforeTest;
        }
    }

    Watcher(Request request) throws IOException {
        toUndo = new HashSet<>(request.list("undo"));
        add(new Variable("Locale.getDefault()", "java.util.Locale.setDefault", Locale::getDefault,
            old -> Locale.setDefault((Locale) old)));
        add(new Variable("TimeZone.getDefault()", "java.util.TimeZone.setDefault", TimeZone::getDefault,
            old -> TimeZone.setDefault((TimeZone) old)));
        add(new Variable("System.out", "java.lang.System.setOut", () -> System.out, old -> System.setOut((PrintStream) old)));
        add(new Variable("System.err", "java.lang.System.setErr", () -> System.err, old -> System.setErr((PrintStream) old)));
        add(new Variable("System.in", "java.lang.System.setIn", () -> System.in, old -> System.setIn((InputStream) old)));
        for (String key : System.getProperties().stringPropertyNames()) {
            add(property(key));
        }
        Agent.announceClassesUnder(new File(request.text("watch")));
    }

    /** Is called at the end of a class's static initializer, so that a test which loads a class is seen to change it too. */
    public static void initialized(String name) throws ClassNotFoundException {
        Class<?> type = Class.forName(name.replace('/', '.'), false, ClassLoader.getSystemClassLoader());
        for (Field field : Snapshot.fieldsOf(type)) {
            if (Modifier.isStatic(field.getModifiers())) {
                String fullName = type.getName() + "." + field.getName();
                ARRIVALS.add(new Variable(fullName, fullName, () -> field.get(null), old -> field.set(null, old)));
            }
        }
    }

    void beginClass() {
        beginTest();
        blamedOnTests.clear();
        for (Variable variable : variables.values()) {
            variable.beforeClass = variable.beforeTest;
        }
    }

    void beginTest() {
        takeInNewVariables();
        for (Variable variable : variables.values()) {
            variable.beforeTest = variable.present();
        }
    }

    /** Returns what a test has changed. */
    List<Json> endTest(TestName test) {
        takeInNewVariables();
        List<Json> changes = new ArrayList<>();
        for (Variable variable : variables.values()) {
            if (variable.beforeTest.hasChanged()) {
                blamedOnTests.add(variable);
                changes.add(new Json().with("name", variable.name).with("line", lineOfChange(test, variable)));
                undoIfAsked(variable, variable.beforeTest);
            }
        }
        return changes;
    }

    /** Returns what a class has changed outside its tests, as in its set-up. */
    List<Json> endClass() {
        takeInNewVariables();
        List<Json> changes = new ArrayList<>();
        for (Variable variable : variables.values()) {
            if (!variable.beforeClass.hasChanged()) {
                continue;
            }
            if (!blamedOnTests.contains(variable)) {
                changes.add(new Json().with("name", variable.name));
            }
            undoIfAsked(variable, variable.beforeClass);
        }
        return changes;
    }

    private void undoIfAsked(Variable variable, Snapshot earlier) {
        if (toUndo.contains(variable.name)) {
            earlier.restore();
        }
    }

    private void add(Variable variable) {
        variables.put(variable.name, variable);
    }

    private void takeInNewVariables() {
        while (!ARRIVALS.isEmpty()) {
            add(ARRIVALS.remove());
        }
        for (String key : System.getProperties().stringPropertyNames()) {
            if (!variables.containsKey(key)) {
                add(newProperty(key));
            }
        }
    }

    private static Variable property(String key) {
        return new Variable(key, key, () -> System.getProperty(key), old -> {
            if (old == null) {
                System.clearProperty(key);
            } else {
                System.setProperty(key, (String) old);
            }
        });
    }

    /** Returns the variable of a property that was not there at the last look, with that as its earlier state. */
    private static Variable newProperty(String key) {
        Variable variable = property(key);
        variable.beforeClass = Snapshot.ofUnset(variable.getter, variable.setter);
        variable.beforeTest = variable.beforeClass;
        return variable;
    }

    /** Returns the line of a test's own method that changes a variable, or 0 if there is not just one that may. */
    private static int lineOfChange(TestName test, Variable variable) {
        ClassFile file = classFileOf(test.className);
        if (file == null) {
            return 0;
        }
        String method = Case.methodOf(test.name);
        SortedSet<Integer> lines = file.linesThatUse(method, ClassFile.PUTSTATIC, variable.operand);
        if (!lines.isEmpty()) {
            return lines.last();
        }
        for (int opcode : new int[] {ClassFile.GETSTATIC, ClassFile.INVOKESTATIC, ClassFile.LDC, ClassFile.LDC_W}) {
            lines.addAll(file.linesThatUse(method, opcode, variable.operand));
        }
        return lines.size() == 1 ? lines.first() : 0;
    }

    private static ClassFile classFileOf(String className) {
        try (InputStream in = ClassLoader.getSystemResourceAsStream(className.replace('.', '/') + ".class")) {
            if (in == null) {
                return null;
            }
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            byte[] buffer = new byte[8192];
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                bytes.write(buffer, 0, count);
            }
            return new ClassFile(bytes.toByteArray());
        } catch (IOException unreadable) {
            return null;
        }
    }
}
