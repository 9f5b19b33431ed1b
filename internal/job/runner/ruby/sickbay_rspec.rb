# frozen_string_literal: true

# sickbay's RSpec hook: mutes quarantined examples and reports true outcomes. docs/internals/hooks.md has the protocol.
#
# Every Ruby that the command starts loads this, before Bundler has chosen any gem. So it
# requires none, not even json, and does nothing until RSpec defines its runner.
# It keeps to syntax that any Ruby can parse, and leaves alone one that is too old for the rest.
module SickbayRSpec
  SOURCE = File.dirname(__FILE__)
  FOLDER = File.dirname(SOURCE)

  autoload :Order, File.join(SOURCE, 'sickbay_rspec/order')
  autoload :Split, File.join(SOURCE, 'sickbay_rspec/split')
  autoload :Source, File.join(SOURCE, 'sickbay_rspec/source')

  PARTS = %w[aside blame environment events identity json patches rules session support tags trial variables].freeze
end

if (RUBY_VERSION.split('.').map(&:to_i) <=> [2, 7]) >= 0
  SickbayRSpec::PARTS.each { |part| require File.join(SickbayRSpec::SOURCE, 'sickbay_rspec', part) }

  TracePoint.trace(:class) do |point|
    if point.path.to_s.end_with?('/rspec/core/runner.rb') && point.self.is_a?(Class)
      point.self.prepend(SickbayRSpec::Patches::Runner)
      point.disable
    end
  end
end
