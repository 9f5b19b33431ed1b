package maven

// A plugin is Surefire or Failsafe.
type plugin struct {
	name string
	// goal is the one that runs tests.
	goal string
	// testProperty names tests to run, in place of the plugin's includes and excludes.
	testProperty string
	// defaultIncludes are the patterns for test classes where a POM gives none.
	defaultIncludes string
	// allowNoMatchFlags let testProperty pick no test. They are separated by spaces.
	allowNoMatchFlags string
}

var (
	surefire = plugin{
		name:              "surefire",
		goal:              "test",
		testProperty:      "test",
		defaultIncludes:   "**/Test*.java,**/*Test.java,**/*Tests.java,**/*TestCase.java",
		allowNoMatchFlags: "-Dsurefire.failIfNoSpecifiedTests=false",
	}
	failsafe = plugin{
		name:              "failsafe",
		goal:              "integration-test",
		testProperty:      "it.test",
		defaultIncludes:   "**/IT*.java,**/*IT.java,**/*ITCase.java",
		allowNoMatchFlags: "-Dfailsafe.failIfNoSpecifiedTests=false -Dit.failIfNoSpecifiedTests=false",
	}
	plugins = []plugin{surefire, failsafe}
)

// allowNoTestsFlag lets a module run no tests at all, with either plugin.
const allowNoTestsFlag = "-DfailIfNoTests=false"

// runsByDefault reports whether the plugin would run a class, if no POM said otherwise.
func (p plugin) runsByDefault(class string) bool {
	return parseFilter(p.defaultIncludes, "").allowsClass(outermost(class))
}
