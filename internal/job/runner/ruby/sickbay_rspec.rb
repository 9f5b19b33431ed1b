# frozen_string_literal: true

# sickbay's RSpec hook: mutes quarantined examples and reports true outcomes. It is loaded once RSpec has defined its runner.
module SickbayRSpec
  autoload :Order, File.join(__dir__, 'sickbay_rspec/order')
  autoload :Rounds, File.join(__dir__, 'sickbay_rspec/rounds')
  autoload :Split, File.join(__dir__, 'sickbay_rspec/split')

  PARTS = %w[aside blame events identity patches session support tags trial].freeze
end

SickbayRSpec::PARTS.each { |part| require File.join(__dir__, 'sickbay_rspec', part) }
RSpec::Core::Runner.prepend(SickbayRSpec::Patches::Runner)
