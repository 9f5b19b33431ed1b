package sickbay;

/** The least that a framework lets a trial choose: a method, or under JUnit 4 one parameter set of a method. */
final class Case {
    /** The framework's own key for it. */
    final String id;
    /** The key of the nested class or the parameter set that it is in. */
    final String group;
    final String className;
    /** Its name, or "" if it stands for all the tests of a class that makes them as it runs. */
    final String name;

    Case(String id, String group, String className, String name) {
        this.id = id;
        this.group = group;
        this.className = className;
        this.name = name;
    }

    /** Reports whether it is, or may hold, a test of the method that some name starts with. */
    boolean isOfMethod(String testsClass, String testsName) {
        if (name.isEmpty()) {
            return testsClass.equals(className) || testsClass.startsWith(className + "$");
        }
        return className.equals(testsClass) && methodOf(name).equals(methodOf(testsName));
    }

    /** Returns a test's name without its parameters. */
    static String methodOf(String name) {
        for (int i = 1; i < name.length(); i++) {
            if ("([{".indexOf(name.charAt(i)) >= 0) {
                return name.substring(0, i);
            }
        }
        return name;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Case && id.equals(((Case) other).id);
    }

    @Override
    public int hashCode() {
        return id.hashCode();
    }
}
