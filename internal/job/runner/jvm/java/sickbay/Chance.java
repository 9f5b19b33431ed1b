package sickbay;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import sickbay.boot.Dice;

/** The sources of chance that a trial seeds. */
final class Chance {
    /** The numbers by which NonDex shuffles, or null if it is not at work. */
    private final Random shuffler;
    private final int iterationSeed;
    private final boolean hasDice;
    private final int randomSeed;

    Chance(Request request) {
        shuffler = request.has("iteration") ? findShuffler() : null;
        iterationSeed = shuffler != null ? request.number("iteration") : 0;
        hasDice = request.has("random") && Agent.loadDice();
        randomSeed = hasDice ? request.number("random") : 0;
    }

    /** Returns the names of the sources that the request has a seed for, and that heed it. */
    List<String> seededSources() {
        List<String> sources = new ArrayList<>();
        if (shuffler != null) {
            sources.add("iteration");
        }
        if (hasDice) {
            sources.add("random");
        }
        return sources;
    }

    /** Seeds each source for a round of something that has a name. What came before then makes no difference. */
    void seed(int round, String name) {
        if (shuffler != null) {
            shuffler.setSeed(mix((long) iterationSeed + round, name));
        }
        if (hasDice) {
            Dice.seed(mix((long) randomSeed + round, name));
        }
    }

    /** Returns a number that is unlike those of other seeds and names. A Random starts alike for seeds that are near. */
    static long mix(long seed, String name) {
        return new SplittableRandom(new SplittableRandom(seed).nextLong() ^ name.hashCode()).nextLong();
    }

    /** NonDex takes one seed for a whole process, so its generator is reached by reflection. */
    private static Random findShuffler() {
        try {
            Class<?> type = Class.forName("edu.illinois.nondex.common.NonDex");
            Field generator = type.getDeclaredField("randomNumber");
            generator.setAccessible(true);
            Random found = (Random) generator.get(type.getMethod("getInstance").invoke(null));
            return setsAreShuffled() ? found : null;
        } catch (ReflectiveOperationException | RuntimeException | LinkageError absent) {
            return null;
        }
    }

    private static boolean setsAreShuffled() {
        Set<Integer> numbers = new HashSet<>();
        for (int i = 0; i < 32; i++) {
            numbers.add(i);
        }
        return !numbers.toString().equals(numbers.toString());
    }
}
