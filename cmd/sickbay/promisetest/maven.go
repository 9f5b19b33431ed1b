package promisetest

import (
	"fmt"
	"strings"
)

var maven = Runner{
	Name:  "maven",
	Share: 20,
	Needs: []string{"mvn", ".tools/m2/pins"},
	can: abilities{
		chooseTests: true, nameAllSets: true, skipAtRunTime: true, skipGroups: true,
		threshold: true, laterStep: true,
	},
	write: writeMaven,
	name:  mavenName,
}

var java = language{
	ifThen: "if (%s) { %s }",
	conditions: map[Condition]string{
		onCue:        "cued()",
		onCueOnce:    "once(SAYS)",
		withState:    "state",
		withoutState: "!state",
		withoutGPU:   `System.getenv("GPU") == null`,
	},
	actions: map[Action]string{
		asserts:        "Assertions.fail(SAYS);",
		assertsSoftly:  "Assertions.assertAll(() -> Assertions.fail(SAYS), () -> Assertions.fail(SAYS));",
		failsSilently:  "Assertions.fail();",
		throws:         "if (true) throw new IllegalStateException(SAYS);",
		throwsUncaught: "java.util.concurrent.CompletableFuture.runAsync(() -> Assertions.fail(SAYS)).join();",
		hangs:          "Assertions.assertTimeoutPreemptively(java.time.Duration.ofMillis(10), () -> Thread.sleep(60000));",
		exitsZero:      "System.exit(0);",
		exitsNonZero:   "System.exit(1);",
		killsItself:    "Runtime.getRuntime().halt(137);",
		skips:          "Assumptions.assumeTrue(false, SAYS);",
		makesState:     "state = true;",
	},
}

const javaImports = `package shop;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;`

const javaCues = `static boolean state;
    static boolean cued() { return System.getenv("CUES") != null; }
    static boolean once(String name) { return cued() && new java.io.File(System.getenv("CUES"), name).mkdir(); }`

const junitOrder = `junit.jupiter.testmethod.order.default=org.junit.jupiter.api.MethodOrderer$OrderAnnotation
junit.jupiter.testclass.order.default=org.junit.jupiter.api.ClassOrderer$OrderAnnotation
`

// mavenPOM takes the modules and the plugins. Its parent pins the versions that are installed for the tests.
const mavenPOM = `<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>shop</groupId><artifactId>pinned</artifactId><version>1</version><relativePath>../pinned</relativePath>
  </parent>
  <artifactId>drawn</artifactId>%s
  <dependencies><dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId></dependency></dependencies>
  <build><plugins>%s</plugins></build>
</project>
`

const modulePOM = `<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>shop</groupId><artifactId>drawn</artifactId><version>1</version></parent>
  <artifactId>%s</artifactId>
</project>
`

const failsafePlugin = `
    <plugin>
      <artifactId>maven-failsafe-plugin</artifactId>
      <executions><execution><goals><goal>integration-test</goal><goal>verify</goal></goals></execution></executions>
    </plugin>`

// jacocoPlugin takes the number of methods that may be left uncovered.
const jacocoPlugin = `
    <plugin>
      <groupId>org.jacoco</groupId><artifactId>jacoco-maven-plugin</artifactId><version>0.8.13</version>
      <executions><execution><goals><goal>prepare-agent</goal><goal>check</goal></goals></execution></executions>
      <configuration>
        <includes><include>shop/*</include></includes>
        <rules><rule><limits><limit>
          <counter>METHOD</counter><value>MISSEDCOUNT</value><maximum>%d</maximum>
        </limit></limits></rule></rules>
      </configuration>
    </plugin>`

func writeMaven(p *Project, l *Layout) {
	l.Links["../pinned"] = "tools/maven"
	// In the first style each file has a module, and a failure keeps the later modules from being built.
	var folder, modules string
	for _, file := range p.Files {
		if p.Style == 0 {
			folder = file.Name + "/"
			modules += "<module>" + file.Name + "</module>"
			l.Files[folder+"pom.xml"] = fmt.Sprintf(modulePOM, file.Name)
		}
		writeJavaClass(l, folder, javaClass(file), file)
	}
	if modules != "" {
		modules = "<packaging>pom</packaging><modules>" + modules + "</modules>"
	}

	plugins := ""
	if p.Threshold != absent {
		l.Files[folder+"src/main/java/shop/Library.java"] = "package shop;\nclass Library {}\n"
		plugins += fmt.Sprintf(jacocoPlugin, map[Check]int{passes: 9, fails: 0}[p.Threshold])
	}
	// Maven's later step is the phase of integration tests in one style, and a script's in the others.
	laterStepIsPhase := p.Style == 1
	if p.LaterStep != absent && laterStepIsPhase {
		step := &Test{Title: "later step", Steps: stepsOfCheck(p.LaterStep)}
		writeJavaClass(l, folder, "LaterIT", &File{Root: &Group{Tests: []*Test{step}}})
		plugins += failsafePlugin
	}
	if p.SuiteTeardown != absent {
		// JUnit has no hook for a whole suite, so the last class has the teardown.
		last := &Group{Tests: []*Test{{Title: "last"}}, AfterAll: stepsOfCheck(p.SuiteTeardown)}
		writeJavaClass(l, folder, "ZTest", &File{Root: last})
	}
	l.Files["pom.xml"] = fmt.Sprintf(mavenPOM, modules, plugins)

	l.Command = []string{"mvn", "--offline", "--batch-mode", "-Dsurefire.runOrder=alphabetical"}
	l.addIf(p.FailFast, "-Dsurefire.skipAfterFailureCount=1")
	l.addIf(p.OwnRetries, "-Dsurefire.rerunFailingTestsCount=1")
	l.addIf(p.SelectsNothing, "-DskipTests")
	l.addIf(plugins == "", "test")
	l.addIf(plugins != "", "verify")
	if !laterStepIsPhase {
		l.chainLaterStep(p, "maven")
	}
}

func stepsOfCheck(check Check) []Step {
	if check == fails {
		return []Step{realFailure}
	}
	return nil
}

func javaClass(file *File) string {
	return strings.ToUpper(file.Name) + "Test"
}

func writeJavaClass(l *Layout, folder, class string, file *File) {
	s := &source{language: java}
	s.line(javaImports)
	s.block("class "+class+" {", "}", func() {
		s.line(javaCues)
		if file.Broken {
			s.line(`static { if (true) throw new IllegalStateException("cannot load"); }`)
		}
		writeJavaGroup(s, file.Root)
	})
	l.Files[folder+"src/test/resources/junit-platform.properties"] = junitOrder
	l.Files[folder+"src/test/java/shop/"+class+".java"] = s.text.String()
}

func writeJavaGroup(s *source, group *Group) {
	if group.Kind == parameterSets {
		s.line("@ParameterizedTest @ValueSource(strings = {%s})", quotedTitles(group.Tests))
		s.block("void "+javaMethod(group.Title)+"(String title) {", "}", func() {
			for _, test := range group.Tests {
				s.hook("if (title.equals("+quote(test.Title)+")) {", "}", test.Steps)
			}
		})
		return
	}
	s.hook("@BeforeAll static void beforeAll() {", "}", group.BeforeAll)
	s.hook("@AfterAll static void afterAll() {", "}", group.AfterAll)
	s.hook("@BeforeEach void beforeEach() {", "}", group.BeforeEach)
	s.hook("@AfterEach void afterEach() {", "}", group.AfterEach)
	for i, test := range group.Tests {
		if test.Disabled {
			s.line("@Disabled(%s)", quote(disabledWords))
		}
		s.block(fmt.Sprintf("@Test @Order(%d) void %s() {", i, javaMethod(test.Title)), "}", func() { s.steps(test.Steps) })
	}
	for i, inner := range group.Groups {
		s.block(fmt.Sprintf("@Nested @Order(%d) class %s {", i, javaNestedClass(inner)), "}", func() { writeJavaGroup(s, inner) })
	}
}

func javaMethod(title string) string {
	return "it_" + identifier(title)
}

func javaNestedClass(group *Group) string {
	return "In_" + identifier(group.Title)
}

func mavenName(e Entry) entryName {
	classes := []string{"shop." + javaClass(e.File)}
	for _, group := range e.Groups {
		classes = append(classes, javaNestedClass(group))
	}
	method := javaMethod(e.Test.Title)
	if e.group().Kind == parameterSets {
		method = javaMethod(e.group().Title)
		if !e.AllSets {
			method += fmt.Sprintf("(String)[%d]", e.index()+1)
		}
	}
	return entryName{full: method, last: method, scope: strings.Join(classes, "$")}
}
