# frozen_string_literal: true

# sickbay's Minitest hook: mutes quarantined tests and reports true outcomes. It is loaded once Minitest has been defined.
module SickbayMinitest
  autoload :Order, File.join(__dir__, 'sickbay_minitest/order')

  PARTS = %w[attempts blame catalog failures patches recorder reports session skips].freeze
end

SickbayMinitest::PARTS.each { |part| require File.join(__dir__, 'sickbay_minitest', part) }
SickbayMinitest::Patches.await_run
