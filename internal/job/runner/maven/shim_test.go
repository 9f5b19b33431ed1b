package maven

import (
	"strings"
	"testing"
)

func TestOnlyCommandsThatRunTestsAreHandedOver(t *testing.T) {
	const java = "java -Xmx1g -Dmaven.multiModuleProjectDirectory=/shop "
	for command, want := range map[string]bool{
		"mvn":                           true,
		"mvn clean install":             true,
		"mvn -pl test package":          true,
		"mvn compile surefire:test@one": true,
		"mvn test -DskipTests=false":    true,
		"mvn test -DskipTestsOfOurOwn":  true,
		"mvn org.apache.maven.plugins:maven-failsafe-plugin:3.6.1:integration-test": true,

		java + "org.apache.maven.wrapper.MavenWrapperMain verify":          true,
		java + "org.codehaus.plexus.classworlds.launcher.Launcher -q test": true,
		java + "org.apache.maven.wrapper.MavenWrapperMain compile":         false,
		java + "-jar tool.jar test":                                        false,
		"java org.codehaus.plexus.classworlds.launcher.Launcher test":      false,
		"mvn --version": false,
		"mvn -q help:evaluate -Dexpression=project.version -DforceStdout": false,
		"mvn -pl test clean test-compile dependency:go-offline":           false,
		"mvn install -DskipTests":                                         false,
		"mvn package -D maven.test.skip=true":                             false,
		"mvn failsafe:verify":                                             false,
	} {
		words := strings.Fields(command)
		if got := (Runner{}).Accepts(words) && (Runner{}).RunsTests(words); got != want {
			t.Errorf("%s: handed over = %t, want %t", command, got, want)
		}
	}
}
