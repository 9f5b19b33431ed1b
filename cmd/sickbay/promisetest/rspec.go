package promisetest

import (
	"fmt"
	"strings"
)

var rspec = Runner{
	Name:  "rspec",
	Share: 270,
	Needs: []string{"rspec"},
	can: abilities{
		chooseTests: true, repeatTitles: true, skipAtRunTime: true, skipGroups: true,
		threshold: true, laterStep: true,
	},
	write: writeRSpec,
	name: func(e Entry) entryName {
		return entryName{full: "shop " + strings.Join(e.titles(), " "), last: e.Test.Title, scope: rspecFile(e.File)}
	},
}

var ruby = language{
	ifThen: "if %s then %s end",
	conditions: map[Condition]string{
		onCue:        `ENV["CUES"]`,
		onCueOnce:    "once(SAYS)",
		withState:    "state.any?",
		withoutState: "state.empty?",
		withoutGPU:   `!ENV["GPU"]`,
	},
	actions: map[Action]string{
		asserts:        "expect(SAYS).to eq(1)",
		assertsSoftly:  "aggregate_failures { 2.times { expect(SAYS).to eq(1) } }",
		failsSilently:  `raise ""`,
		throws:         "raise SAYS",
		throwsUncaught: "Thread.new { Thread.current.abort_on_exception = true; raise SAYS }; sleep 30",
		hangs:          "require 'timeout'; Timeout.timeout(0.01) { sleep }",
		exitsZero:      "exit 0",
		exitsNonZero:   "exit! 1",
		killsItself:    "Process.kill(:KILL, Process.pid)",
		skips:          "skip SAYS",
		makesState:     "state << 1",
	},
}

const rubyCues = `def once(name)
  return false if !ENV["CUES"] || File.exist?(marker = File.join(ENV["CUES"], name))
  File.write(marker, "")
end
`

// rspecTeardowns holds, for each style, code that fails when the suite is over if a condition holds.
var rspecTeardowns = [...]string{
	"RSpec.configure { |c| c.after(:suite) { raise 'REAL BUG' if %t } }\n",
	"at_exit { exit 1 if %t && $!.nil? }\n",
	"RSpec.configure { |c| c.after(:context) { raise 'REAL BUG' if %t } }\n",
}

func writeRSpec(p *Project, l *Layout) {
	helper := rubyCues + useSimpleCov(p, l)
	if p.SuiteTeardown != absent {
		helper += fmt.Sprintf(rspecTeardowns[p.Style], p.SuiteTeardown == fails)
	}
	if p.OwnRetries {
		helper += "require 'rspec/retry'\nRSpec.configure { |c| c.default_retry_count = 2 }\n"
	}
	l.Files["spec/spec_helper.rb"] = helper
	l.Files[".rspec"] = "--require spec_helper\n"

	for _, file := range p.Files {
		s := &source{language: ruby}
		if file.Broken {
			s.line("require 'no_such_file'")
		}
		s.line("state = []")
		s.block("RSpec.describe 'shop' do", "end", func() { writeRSpecGroup(s, file.Root) })
		l.Files[rspecFile(file)] = s.text.String()
	}

	l.Command = []string{"rspec"}
	l.addIf(p.FailFast, "--fail-fast")
	l.addIf(p.SelectsNothing, "--example", "nothing")
	l.chainLaterStep(p, "rspec")
}

// useSimpleCov returns the lines of a helper that check the project's threshold, if it has one, and adds what they measure.
func useSimpleCov(p *Project, l *Layout) string {
	if p.Threshold == absent {
		return ""
	}
	l.Files["library.rb"] = "def unused\n  1\nend\n"
	return "require 'simplecov'\n" +
		"SimpleCov.start { formatter SimpleCov::Formatter::SimpleFormatter }\n" +
		"SimpleCov.minimum_coverage " + coverageWanted(p) + "\n" +
		"require_relative '../library'\n"
}

func rspecFile(file *File) string {
	return "spec/" + file.Name + "_spec.rb"
}

func writeRSpecGroup(s *source, group *Group) {
	s.hook("before(:context) do", "end", group.BeforeAll)
	s.hook("after(:context) do", "end", group.AfterAll)
	s.hook("before do", "end", group.BeforeEach)
	s.hook("after do", "end", group.AfterEach)
	for _, test := range group.Tests {
		opening := "it " + quote(test.Title)
		if test.Disabled {
			opening += ", skip: " + quote(disabledWords)
		}
		s.block(opening+" do", "end", func() { s.steps(test.Steps) })
	}
	for _, inner := range group.Groups {
		s.block("describe "+quote(inner.Title)+" do", "end", func() { writeRSpecGroup(s, inner) })
	}
}
