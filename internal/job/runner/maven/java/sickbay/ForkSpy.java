package sickbay;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** An agent in a JVM that Surefire has forked. It writes down how that was started, and then leaves it no test to run. */
public final class ForkSpy {
    /** Before version 2.7, this key names the class that finds and runs the tests. */
    private static final String OLD_SUITE = "testSuite.0";

    /** A kind, a name and a value for each fact, each ended by NUL. */
    private final StringBuilder facts = new StringBuilder();

    private ForkSpy() {}

    /** The agent's option is the folder to write in. */
    public static void premain(String folder) throws IOException {
        ForkSpy spy = new ForkSpy();
        spy.add("jvm", "home", System.getProperty("java.home"));
        spy.add("jvm", "dir", System.getProperty("user.dir"));
        spy.add("jvm", "classpath", System.getProperty("java.class.path"));
        for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
            spy.add("option", "", option);
        }
        spy.addAll("env", System.getenv());

        for (File file : bootersFiles()) {
            Properties properties = load(file);
            boolean isConfiguration = properties.containsKey("providerConfiguration") || properties.containsKey(OLD_SUITE);
            spy.addAll(isConfiguration ? "booter" : "property", properties);
            if (isConfiguration) {
                removeTests(properties, folder);
                store(properties, file);
            }
        }
        // The names sort in the order in which the forks started.
        File written = File.createTempFile("fork-" + System.currentTimeMillis() + "-", ".facts", new File(folder));
        Files.write(written.toPath(), spy.facts.toString().getBytes(StandardCharsets.UTF_8));
    }

    private void add(String kind, Object name, Object value) {
        facts.append(kind).append('\0').append(name).append('\0').append(value).append('\0');
    }

    private void addAll(String kind, Map<?, ?> values) {
        for (Map.Entry<?, ?> entry : values.entrySet()) {
            add(kind, entry.getKey(), entry.getValue());
        }
    }

    /**
     * Returns the files of settings that the booter's arguments name, by their paths or by a folder and their names.
     * An agent is given those arguments joined by spaces, which a path may have too.
     */
    private static List<File> bootersFiles() {
        List<String> words = Arrays.asList(System.getProperty("sun.java.command").split(" "));
        List<File> files = new ArrayList<>();
        for (int start = 0; start < words.size(); start++) {
            for (int end = start + 1; end <= words.size(); end++) {
                File path = new File(String.join(" ", words.subList(start, end)));
                addIfSettings(path, files);
                for (String name : words.subList(end, words.size())) {
                    addIfSettings(new File(path, name), files);
                }
            }
        }
        return files;
    }

    private static void addIfSettings(File file, List<File> files) {
        if (file.isAbsolute() && file.getName().startsWith("surefire") && file.getName().endsWith("tmp") && file.isFile()) {
            files.add(file);
        }
    }

    /** Closes each way by which a fork learns of its classes: a list, one name, its input, or a folder that it searches. */
    private static void removeTests(Properties configuration, String folderWithoutClasses) {
        configuration.keySet().removeIf(key -> key.toString().startsWith("tc.") || key.equals("forkTestSet"));
        if (configuration.containsKey(OLD_SUITE)) {
            configuration.keySet().removeIf(key -> key.toString().startsWith("testSuite.") || key.equals("testSet"));
        }
        configuration.setProperty("preferTestsFromInStream", "false");
        configuration.setProperty("testClassesDirectory", folderWithoutClasses);
    }

    private static Properties load(File file) throws IOException {
        Properties properties = new Properties();
        try (InputStream in = new FileInputStream(file)) {
            properties.load(in);
        }
        return properties;
    }

    private static void store(Properties properties, File file) throws IOException {
        try (OutputStream out = new FileOutputStream(file)) {
            properties.store(out, null);
        }
    }
}
