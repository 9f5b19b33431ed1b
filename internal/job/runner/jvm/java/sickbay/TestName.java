package sickbay;

/** All that a build tool may make a test's name from. */
final class TestName {
    final String className;
    /** The name that the framework gives for reports, such as "pays", "pays()" or "sizes(int)[1]". */
    final String name;
    /** The method, under the JUnit Platform. Otherwise it is "". */
    final String method;

    TestName(String className, String name, String method) {
        this.className = className;
        this.name = name;
        this.method = method;
    }

    Json toJson() {
        return new Json().with("class", className).with("name", name).with("method", method);
    }

    @Override
    public String toString() {
        return className + "#" + name;
    }
}
