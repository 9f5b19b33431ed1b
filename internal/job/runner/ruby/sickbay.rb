# frozen_string_literal: true

# Loads sickbay's hook for RSpec or Minitest into a process that loads that runner. docs/internals/hooks.md has the protocol.
#
# Every Ruby that the command starts loads this, before Bundler has chosen any gem. So neither it nor a hook requires
# one, not even json. It keeps to syntax that any Ruby can parse, and leaves alone one that is too old for the rest.
module Sickbay
  SOURCE = File.dirname(__FILE__)
  FOLDER = File.dirname(SOURCE)

  # A hook is loaded at the end of a module's definition in a file.
  Trigger = Struct.new(:runner, :file, :module_name)
  TRIGGERS = [
    Trigger.new('rspec', '/rspec/core/runner.rb', 'RSpec::Core::Runner'),
    Trigger.new('minitest', '/minitest.rb', 'Minitest')
  ].freeze

  # @param point [TracePoint] at the end of a module's definition
  # @return [Trigger, nil]
  def self.trigger_at(point)
    path = point.path.to_s
    TRIGGERS.find { |trigger| path.end_with?(trigger.file) && point.self.name == trigger.module_name }
  end

  # Ruby requires the files that its command line names before this one, as in `ruby -rminitest/autorun`.
  #
  # @return [Array<Trigger>] those that have already passed
  def self.missed_triggers
    loaded = TRIGGERS.select { |trigger| $LOADED_FEATURES.any? { |feature| feature.end_with?(trigger.file) } }
    loaded.select { |trigger| Object.const_defined?(trigger.module_name) }
  end

  # @param runner [String]
  def self.load_hook(runner)
    require File.join(SOURCE, 'sickbay/protocol')
    require File.join(SOURCE, "sickbay_#{runner}") if armed['runners'].include?(runner)
  end
end

if (RUBY_VERSION.split('.').map(&:to_i) <=> [2, 7]) >= 0
  Sickbay.missed_triggers.each { |trigger| Sickbay.load_hook(trigger.runner) }
  TracePoint.trace(:end) do |point|
    trigger = Sickbay.trigger_at(point)
    Sickbay.load_hook(trigger.runner) if trigger && point.self.respond_to?(:run)
  end
end
