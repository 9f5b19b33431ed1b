# frozen_string_literal: true

module Sickbay
  # Keeps SimpleCov out of a run that is sickbay's own, or that sickbay has left with no tests.
  module Coverage
    # For SimpleCov itself.
    module Dropped
      def at_exit_behavior; end
    end

    # Has SimpleCov write nothing and check no threshold.
    def self.drop
      SimpleCov.singleton_class.prepend(Dropped) if defined?(SimpleCov.at_exit_behavior)
    end
  end
end
