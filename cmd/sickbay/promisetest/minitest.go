package promisetest

import (
	"maps"
	"strings"
)

var minitest = Runner{
	Name:  "minitest",
	Share: 150,
	Needs: []string{"ruby"},
	can: abilities{
		chooseTests: true, repeatTitles: true, skipAtRunTime: true, skipGroups: true, blameTimers: true,
		threshold: true, laterStep: true,
	},
	write: writeMinitest,
	name: func(e Entry) entryName {
		class := []string{e.File.Name}
		for _, group := range e.Groups {
			class = append(class, group.Title)
		}
		return entryName{full: e.Test.Title, last: e.Test.Title, scope: strings.Join(class, "::")}
	},
}

// minitestActions add to or replace those of ruby.
var minitestActions = map[Action]string{
	asserts:       "assert_equal 1, SAYS",
	assertsSoftly: "failures << Minitest::Assertion.new(SAYS).tap { |failure| failure.set_backtrace(caller) }",
	exitsZero:     "exit! 0",
	leavesTimer:   "Thread.new { sleep 0.001 while state.empty?; raise SAYS }.abort_on_exception = true",
	wakesTimer:    "state << 1; sleep 30",
}

// minitestHelper runs tests in the order of their source, as the grammar needs.
const minitestHelper = `require 'minitest/autorun'
require 'minitest/hooks/default'
Minitest::Spec.i_suck_and_my_tests_are_order_dependent!
Array.prepend(Module.new { def shuffle(*) dup end })
`

// Minitest leaves these two to plugins.
const (
	minitestRetries = `Minitest.singleton_class.prepend(Module.new do
  def run_one_method(*) (result = super).passed? || result.skipped? ? result : super end
end)
`
	minitestFailFast = `Minitest::SummaryReporter.prepend(Module.new do
  def record(result) super; raise Interrupt unless result.passed? || result.skipped? end
end)
`
)

func writeMinitest(p *Project, l *Layout) {
	helper := rubyCues + useSimpleCov(p, l) + minitestHelper
	if p.SuiteTeardown == fails {
		helper += "Minitest.after_run { raise " + quote(faultWords) + " }\n"
	}
	if p.OwnRetries {
		helper += minitestRetries
	}
	if p.FailFast {
		helper += minitestFailFast
	}
	l.Files["test/helper.rb"] = helper

	spoken := ruby
	spoken.actions = maps.Clone(ruby.actions)
	maps.Copy(spoken.actions, minitestActions)
	all := &source{}
	all.line("require_relative 'helper'")
	for _, file := range p.Files {
		s := &source{language: spoken}
		if file.Broken {
			s.line("require 'no_such_file'")
		}
		s.line("state = []")
		s.block("describe "+quote(file.Name)+" do", "end", func() { writeMinitestGroup(s, file.Root) })
		l.Files["test/"+file.Name+"_test.rb"] = s.text.String()
		all.line("require_relative '%s_test'", file.Name)
	}
	l.Files["test/all.rb"] = all.text.String()

	l.Command = []string{"ruby", "test/all.rb"}
	l.addIf(p.SelectsNothing, "--name", "nothing")
	l.chainLaterStep(p, "minitest")
}

func writeMinitestGroup(s *source, group *Group) {
	s.hook("before(:all) do", "end", group.BeforeAll)
	// An after(:all) would run before the groups in this one.
	s.hook("Minitest.after_run { Minitest::Test.new('after').instance_eval do", "raise failure if failure end }", group.AfterAll)
	s.hook("before do", "end", group.BeforeEach)
	s.hook("after do", "end", group.AfterEach)
	for _, test := range group.Tests {
		if test.Disabled {
			s.line("it %s", quote(test.Title))
			continue
		}
		s.block("it "+quote(test.Title)+" do", "end", func() { s.steps(test.Steps) })
	}
	for _, inner := range group.Groups {
		s.block("describe "+quote(inner.Title)+" do", "end", func() { writeMinitestGroup(s, inner) })
	}
}
