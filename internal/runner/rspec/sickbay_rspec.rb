# frozen_string_literal: true

# sickbay's RSpec hook: mutes quarantined examples and reports true outcomes. docs/hooks.md has the protocol.
#
# Every Ruby that the command starts loads this, before Bundler has chosen any gem. So it
# requires none, not even json, and does nothing until RSpec defines its runner.
module SickbayRSpec
  SOURCE = File.dirname(__FILE__)
  FOLDER = File.dirname(SOURCE)

  autoload :Order, File.join(SOURCE, 'sickbay_rspec/order')
  autoload :Split, File.join(SOURCE, 'sickbay_rspec/split')
end

require_relative 'sickbay_rspec/aside'
require_relative 'sickbay_rspec/blame'
require_relative 'sickbay_rspec/environment'
require_relative 'sickbay_rspec/events'
require_relative 'sickbay_rspec/identity'
require_relative 'sickbay_rspec/json'
require_relative 'sickbay_rspec/patches'
require_relative 'sickbay_rspec/rules'
require_relative 'sickbay_rspec/session'
require_relative 'sickbay_rspec/tags'
require_relative 'sickbay_rspec/trial'

TracePoint.trace(:class) do |point|
  if point.path&.end_with?('/rspec/core/runner.rb') && point.self.is_a?(Class)
    point.self.prepend(SickbayRSpec::Patches::Runner)
    point.disable
  end
end
