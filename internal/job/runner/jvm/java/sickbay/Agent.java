package sickbay;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.net.URISyntaxException;
import java.security.ProtectionDomain;
import java.util.Random;

/** Changes classes as they load. It is there only in a trial that watches state or seeds random numbers. */
public final class Agent {
    private static Instrumentation instrumentation;

    private Agent() {}

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    /** Has each new Random that lacks a seed get one from the dice, and reports whether that worked. */
    static boolean loadDice() {
        DiceLoader loader = new DiceLoader();
        instrumentation.addTransformer(loader, true);
        try {
            instrumentation.retransformClasses(Random.class);
            return firstDraw() == firstDraw();
        } catch (UnmodifiableClassException | RuntimeException | LinkageError refused) {
            return false;
        } finally {
            instrumentation.removeTransformer(loader);
        }
    }

    private static long firstDraw() {
        sickbay.boot.Dice.seed(0);
        return new Random().nextLong();
    }

    /** Has each class from under a folder tell the watcher when its static fields have their first values. */
    static void announceClassesUnder(File root) throws IOException {
        Announcer announcer = new Announcer(root.getCanonicalFile());
        announcer.isOfProject(Agent.class.getProtectionDomain()); // It must not load what it needs in the midst of a load.
        instrumentation.addTransformer(announcer);
    }

    private static final class DiceLoader implements ClassFileTransformer {
        @Override
        public byte[] transform(ClassLoader loader, String name, Class<?> known, ProtectionDomain domain, byte[] bytes) {
            // It goes by the name, since a use of the class itself would load that in the midst of its own loading.
            boolean isRandom = known != null && "java/util/Random".equals(name);
            return isRandom ? new ClassFile(bytes).withCallAfterConstructor("sickbay/boot/Dice", "created") : null;
        }
    }

    private static final class Announcer implements ClassFileTransformer {
        private final File root;

        Announcer(File root) {
            this.root = root;
        }

        @Override
        public byte[] transform(ClassLoader loader, String name, Class<?> known, ProtectionDomain domain, byte[] bytes) {
            // A class of another loader may be unable to see the watcher.
            boolean isWatchable = loader == ClassLoader.getSystemClassLoader() && name != null && !name.startsWith("sickbay/");
            if (!isWatchable || known != null || !isOfProject(domain)) {
                return null;
            }
            ClassFile file = new ClassFile(bytes);
            return file.hasStaticState() ? file.withCallAfterInitializer("sickbay/Watcher", "initialized") : null;
        }

        boolean isOfProject(ProtectionDomain domain) {
            if (domain == null || domain.getCodeSource() == null || domain.getCodeSource().getLocation() == null) {
                return false;
            }
            try {
                File source = new File(domain.getCodeSource().getLocation().toURI());
                return source.getCanonicalPath().startsWith(root.getPath() + File.separator);
            } catch (URISyntaxException | IOException | IllegalArgumentException notAFile) {
                return false;
            }
        }
    }
}
