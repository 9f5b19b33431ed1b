package sickbay;

import java.util.List;

/**
 * A test framework. Each is compiled only for a project that has it, and so is found by its name.
 * Its constructor takes the {@link Request} and the {@link Recorder}.
 */
interface Framework {
    /** Returns the tests that running a class runs, or null if the class is not one of this framework's. */
    TestClass open(Class<?> type) throws Exception;

    /** Tells the framework that no more tests will run. */
    void close() throws Exception;

    /** A class that a framework can run. */
    interface TestClass {
        /** Returns its tests in their usual order. */
        List<Case> cases();

        /** Reports whether its author has chosen the order of its tests, so that no other can ever occur. */
        boolean declaresOrder();

        /** Returns the order in which {@link #run} would run some tests. The framework may not allow the one given. */
        List<Case> orderFor(List<Case> wanted) throws Exception;

        /** Runs some tests, with the set-up and teardown of their class, for all the rounds. */
        void run(List<Case> wanted) throws Exception;
    }
}
