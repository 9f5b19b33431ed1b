package sickbay.boot;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;

/** Seeds each Random that was made without a seed. The JDK's own class calls it, so it is on the boot class path. */
public final class Dice {
    /** The generators that outlast a test, by a key that is the same in every process. That of Math.random is one. */
    private static final Map<String, Random> LASTING = new LinkedHashMap<>();
    /** How many of those each class has made. */
    private static final Map<String, Integer> COUNTS = new HashMap<>();

    private static long currentSeed;
    private static SplittableRandom seeds = new SplittableRandom(0);

    private Dice() {}

    /** Has all generators, those that last and those that are yet to be made, follow from one seed. */
    public static synchronized void seed(long seed) {
        currentSeed = seed;
        seeds = new SplittableRandom(seed);
        LASTING.forEach(Dice::seedLasting);
    }

    /** Is called at the end of the constructor that takes no seed. */
    public static synchronized void created(Random generator) {
        if (generator.getClass() != Random.class) {
            return; // A subclass has yet to be constructed, and may have its own idea of a seed.
        }
        String keeper = keeper();
        if (keeper == null) {
            generator.setSeed(seeds.nextLong());
            return;
        }
        int count = COUNTS.getOrDefault(keeper, 0) + 1;
        COUNTS.put(keeper, count);
        String key = keeper.concat(Integer.toString(count));
        LASTING.put(key, generator);
        seedLasting(key, generator);
    }

    private static void seedLasting(String key, Random generator) {
        generator.setSeed(new SplittableRandom(currentSeed ^ key.hashCode()).nextLong());
    }

    /** Returns the class that is making a generator to keep in a static field, or null if none seems to be. */
    private static String keeper() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            boolean isShuffle = frame.getClassName().equals("java.util.Collections") && frame.getMethodName().equals("shuffle");
            if (isShuffle || frame.getMethodName().equals("<clinit>")) {
                return frame.getClassName();
            }
        }
        return null;
    }
}
